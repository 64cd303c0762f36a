about: an add without a value is an error
basis: rfc
files:
  fix.yaml: |
    - {op: add, path: /spec/a}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- path: fix.yaml
  target: {name: web}
error: [fix.yaml, /spec/a, value]
