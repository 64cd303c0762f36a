about: a resource without apiVersion does not gain one
basis: design
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec: {size: 2}
resources: |
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
  target: {name: web}
expect: |
  kind: Widget
  metadata: {name: web}
  spec: {size: 2}
