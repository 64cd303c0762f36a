apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: web:1.4
      initContainers:
      - name: logs
        image: fluent/fluent-bit:3.2
        restartPolicy: Always
        securityContext:
          allowPrivilegeEscalation: false
          runAsNonRoot: true
          capabilities:
            drop: [ALL]
          seccompProfile:
            type: RuntimeDefault
        volumeMounts:
        - name: logs-config
          mountPath: /etc/logs
          readOnly: true
      volumes:
      - name: logs-config
        configMap:
          name: logs-config
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: logs-config
  namespace: shop
data:
  fluent-bit.conf: "[OUTPUT]\n  Name stdout\n"
