# The web tier.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels: {tier: front}
  annotations:
    patchset.dev/use: standard
spec:
  replicas: 1
  paused: true
  template:
    spec:
      initContainers:
      - name: migrate
      - name: warm
      containers:
      - name: app
        image: app:1
---
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
stringData:
  password: hunter2
