about: an unknown member does not hide the missing target
basis: kustomize
files:
  fix.yaml: |
    - {op: remove, path: /spec, kind: Widget}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- path: fix.yaml
error: [fix.yaml, needs a target]
