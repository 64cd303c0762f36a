about: an add at the empty pointer replaces the resource
basis: rfc
files:
  fix.yaml: |
    - op: add
      path: ""
      value:
        apiVersion: example.com/v1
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
  target: {name: web}
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 2}
