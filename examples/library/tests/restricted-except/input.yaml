apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    patchset.dev/use: restricted
    patchset.dev/with.restricted: "{except: istio-*}"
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
      - name: istio-proxy
        image: auto
