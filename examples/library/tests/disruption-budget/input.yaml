apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    patchset.dev/use: disruption-budget
    patchset.dev/with.disruption-budget: "{maxUnavailable: 25%}"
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
