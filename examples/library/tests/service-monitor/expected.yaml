apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
  labels:
    service-monitor: web
    service-monitor-port: metrics
spec:
  selector: {app: web}
  ports:
  - {name: http, port: 80}
  - {name: metrics, port: 9090}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: web
  namespace: shop
  labels:
    release: prometheus
spec:
  selector:
    matchLabels:
      service-monitor: web
  endpoints:
  - port: metrics
    path: /metrics
    interval: 30s
