about: setting a key that the resource has twice is an error that names the patch
basis: kustomize
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec: {size: 2}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec:
    size: 1
    size: 3
patches:
- path: fix.yaml
error: [fix.yaml, web, size]
