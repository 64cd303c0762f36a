about: 1 equals 1.0
basis: rfc
files:
  fix.yaml: |
    - {op: test, path: /spec/size, value: 1.0}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- path: fix.yaml
  target: {name: web}
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
