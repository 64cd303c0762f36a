apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  template:
    spec:
      containers:
      - name: web
        env:
        - name: LOG_LEVEL
          value: warn # production is noisy
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  type: LoadBalancer
