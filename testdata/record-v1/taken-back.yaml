apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    tier: new
spec:
  hostname: null
  containers:
  - name: app
    args: [b]
  tolerations:
  - key: spot
