about: a schema in a comment has no effect
basis: design
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec: # {"type":"array","x-kubernetes-patch-merge-key":"name","x-kubernetes-patch-strategy":"merge"}
    - name: b
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: # {"type":"array","x-kubernetes-patch-merge-key":"name","x-kubernetes-patch-strategy":"merge"}
  - name: a
patches:
- path: fix.yaml
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: [{name: b}]
