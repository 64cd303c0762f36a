about: y and on are booleans as values, and text as keys
basis: design
files:
  fix.yaml: |
    - {op: add, path: /spec, value: {y: n, on: yes}}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
  target: {name: web}
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {"y": false, "on": true}
