apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    patchset.dev/use: configured-sidecar
    patchset.dev/with.configured-sidecar: |
      image: fluent/fluent-bit:3.2
      name: logs
      files: {fluent-bit.conf: "[OUTPUT]\n  Name stdout\n"}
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
