apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  level: debug # debug, info or warn
  region: "eu-west"
