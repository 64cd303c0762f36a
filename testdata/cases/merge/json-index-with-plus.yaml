about: an index may have a sign
basis: kustomize
files:
  fix.yaml: |
    - {op: replace, path: /spec/+1, value: c}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: [a, b]
patches:
- path: fix.yaml
  target: {name: web}
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: [a, c]
