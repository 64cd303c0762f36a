about: a key written twice in a List is an error too
basis: design
files:
  fix.yaml: |
    kind: List
    items: []
    items:
    - apiVersion: example.com/v1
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
error: [fix.yaml, items]
