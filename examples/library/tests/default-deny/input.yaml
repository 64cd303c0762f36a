apiVersion: v1
kind: Namespace
metadata:
  name: shop
  annotations:
    patchset.dev/use: default-deny
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    patchset.dev/use: default-deny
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
