apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    tier: new
  annotations:
    patchset.dev/applied: '{"v":1,"sets":{"prod":{"every-form":{"d":"b7a61eb2c360","f":{".metadata":{".labels":{".tier":"=17c517a75936"}},".spec":{".containers":{"[name]84ea68593da1":{"+":1,".image":"+eec06edf70d1"},"[name]a103fabb3b94":{".args":{"*2bf651563783":"+2bf651563783"}}},".hostname":"~2f52cbaaa028",".tolerations":{"#0":{".effect":"+6a433e7c5d3c"}}}},"h":["85fa95d1d7c5"],"x":["bdfccf24c50b"]}}}}'
spec:
  hostname: web
  containers:
  - name: app
    args: [b, c]
  - name: proxy
    image: "proxy:1"
  tolerations:
  - key: spot
    effect: NoSchedule
