about: a bad operation is an error even if the target selects nothing
basis: design
files:
  fix.yaml: |
    - {op: upsert, path: /a, value: 1}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- path: fix.yaml
  target: {name: absent}
error: [fix.yaml, upsert]
