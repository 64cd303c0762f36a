about: a blank document before a JSON patch is skipped
basis: design
files:
  fix.yaml: |
    ---
    # Nothing here.
    ---
    - {op: replace, path: /spec/size, value: 2}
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
