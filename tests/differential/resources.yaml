# Resources with every sort of list that merges, and a few that look as if they might.
apiVersion: v1
kind: Service
metadata:
  name: dns
  namespace: kube-system
  labels: {k8s-app: dns, kubernetes.io/cluster-service: "true"}
  annotations: {prometheus.io/port: "9153", prometheus.io/scrape: "true"}
  finalizers: [service.kubernetes.io/load-balancer-cleanup, example.com/dns]
spec:
  selector: {k8s-app: dns}
  externalIPs: [192.0.2.1, 192.0.2.2]
  ports:
  - {name: dns, port: 53, protocol: UDP}
  - {name: dns-tcp, port: 53, protocol: TCP}
  - {name: metrics, port: 9153, protocol: TCP, targetPort: metrics}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: NodePort
  ports:
  - {name: http, port: 80, targetPort: 8080}
  - {name: https, port: 443, targetPort: 8443}
  - {name: admin, port: 9000}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web, version: "1.10"}
  ownerReferences:
  - {apiVersion: example.com/v1, kind: Site, name: shop, uid: 6f1c-a, controller: true}
  - {apiVersion: example.com/v1, kind: Team, name: sales, uid: 6f1c-b}
spec:
  replicas: 2
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {released: "2024-01-02"}}
    spec:
      imagePullSecrets: [{name: registry}, {name: mirror}]
      hostAliases: [{ip: 192.0.2.7, hostnames: [db, cache]}, {ip: 192.0.2.8, hostnames: [mail]}]
      tolerations: [{key: spot, operator: Exists}, {key: gpu, operator: Equal, value: "yes"}]
      topologySpreadConstraints:
      - {topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: 1}
      - {topologyKey: host, whenUnsatisfiable: ScheduleAnyway, maxSkew: 2}
      initContainers:
      - {name: wait, image: busybox, command: [sh, -c, sleep 1]}
      - {name: migrate, image: "web:1.10"}
      containers:
      - name: web
        image: web:1.10
        ports: [{containerPort: 8080, name: http}, {containerPort: 8443, name: https, protocol: TCP}]
        env: [{name: PORT, value: "8080"}, {name: DEBUG, value: "false"}, {name: EMPTY, value: ""}]
        volumeMounts: [{name: config, mountPath: /etc/web}, {name: tmp, mountPath: /tmp}]
        resources: {limits: {cpu: "1", memory: 1Gi}, requests: {cpu: 0.5}}
      - {name: proxy, image: envoy, ports: [{containerPort: 9901}, {containerPort: 15001}]}
      volumes:
      - {name: config, configMap: {name: web, defaultMode: 420, items: [{key: a, path: a.conf}]}}
      - {name: tmp, emptyDir: {}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: data, creationTimestamp: null}
spec:
  serviceName: db
  template:
    spec:
      containers:
      - name: db
        image: postgres
        volumeDevices: [{name: raw, devicePath: /dev/xvda}, {name: log, devicePath: /dev/xvdb}]
        ports: [{containerPort: 5432, protocol: TCP}, {containerPort: 5432, protocol: UDP}]
  volumeClaimTemplates:
  - metadata: {name: raw}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "*/5 * * * *"
  suspend: false
  jobTemplate:
    metadata: {finalizers: [example.com/a, example.com/b]}
    spec:
      template:
        spec:
          containers: [{name: report, image: report, args: [--days, "7"], env: [{name: AT, value: "1:30"}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: debug}
spec:
  schedulingGates: [{name: quota}, {name: review}]
  resourceClaims: [{name: gpu, resourceClaimName: gpu}]
  containers: [{name: app, image: app}]
  ephemeralContainers: [{name: shell, image: busybox, ports: [{containerPort: 22}], env: [{name: TERM, value: xterm}]}]
status:
  conditions: [{type: Ready, status: "False"}, {type: PodScheduled, status: "True"}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: robot}
secrets: [{name: token}, {name: key}]
imagePullSecrets: [{name: registry}, {name: mirror}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, annotations: {owner: shop}}
data:
  "8080": web
  "on": "off"
  nginx.conf: |
    server {
      listen 80;
    }
  a~b/c: größe
---
apiVersion: v1
kind: Node
metadata: {name: worker}
spec:
  podCIDRs: [10.0.0.0/24, 10.0.1.0/24]
  taints: [{key: spot, effect: NoSchedule}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  minAvailable: 50%
  selector: {matchLabels: {app: web, tier: front}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: policy}
webhooks:
- name: pods.example.com
  matchConditions: [{name: not-system, expression: request.namespace != 'kube-system'}]
  rules: [{operations: [CREATE], resources: [pods]}]
- {name: jobs.example.com, sideEffects: None}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, finalizers: [example.com/a, example.com/b]}
spec:
  maxReplicas: 5
  metrics: [{type: Resource, resource: {name: cpu, target: {averageUtilization: 80}}}]
---
apiVersion: example.com/v1
kind: Bundle
metadata: {name: shop, finalizers: [example.com/a, example.com/b]}
spec:
  serial: 9007199254740993
  containers: [{name: a, image: a}, {name: b, image: b}]
  embedded:
    apiVersion: v1
    kind: Pod
    spec:
      containers: [{name: a, image: a}, {name: b, image: b, env: [{name: A, value: a}]}]
