apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
  annotations:
    patchset.dev/use: service-monitor
    patchset.dev/with.service-monitor: "{interval: 30s, labels: {release: prometheus}}"
spec:
  selector: {app: web}
  ports:
  - {name: http, port: 80}
  - {name: metrics, port: 9090}
