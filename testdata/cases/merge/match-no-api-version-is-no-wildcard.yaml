about: a patch without apiVersion does not match a resource that has one
basis: kustomize
files:
  fix.yaml: |
    kind: Widget
    metadata: {name: web}
    spec: {size: 2}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- path: fix.yaml
error: [fix.yaml, web]
