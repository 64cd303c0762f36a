about: a pointer to a key that the resource has twice is an error that names the patch
basis: kustomize
files:
  fix.yaml: |
    - {op: remove, path: /spec/size}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec:
    size: 1
    size: 3
patches:
- path: fix.yaml
  target: {name: web}
error: [fix.yaml, web, /spec/size]
