about: a bad selector is an error even if no resource gets as far as it
basis: design
files:
  fix.yaml: |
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
  target: {name: absent, labelSelector: a in b}
error: [a in b]
