apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: prod
  annotations:
    config.kubernetes.io/local-config: "true"
patches:
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 3
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: web
    spec:
      type: LoadBalancer
