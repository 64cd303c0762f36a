apiVersion: patchset.dev/v1
kind: Fragment
metadata:
  name: autoscaler
description: >-
  Scales each workload by its use of CPU, for which all its containers need a CPU request. It removes the workload's
  replicas, which every sync would otherwise set back.
parameters:
  maxReplicas: {description: The most pods., type: integer, minimum: 1}
  minReplicas: {description: The fewest pods., type: integer, minimum: 1, default: 2}
  cpu: {description: "The use to aim for, in percent of the request.", type: integer, minimum: 1, default: 80}
patches:
- target: &scalable {kind: Deployment|StatefulSet|Rollout}
  patch:
    spec:
      replicas: null
- target: *scalable
  create:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata:
      name: {$from: /metadata/name}
    spec:
      scaleTargetRef:
        apiVersion: {$from: /apiVersion}
        kind: {$from: /kind}
        name: {$from: /metadata/name}
      minReplicas: {$param: minReplicas}
      maxReplicas: {$param: maxReplicas}
      metrics:
      - type: Resource
        resource:
          name: cpu
          target:
            type: Utilization
            averageUtilization: {$param: cpu}
