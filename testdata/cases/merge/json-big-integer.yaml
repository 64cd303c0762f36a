about: integers above 2^53 stay exact
basis: rfc
files:
  fix.yaml: |
    - {op: copy, from: /spec/a, path: /spec/b}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {a: 9007199254740993}
patches:
- path: fix.yaml
  target: {name: web}
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {a: 9007199254740993, b: 9007199254740993}
