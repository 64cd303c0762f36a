about: a blank element of an atomic list is null
basis: design
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec:
    - a
    -
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: [a, null]
