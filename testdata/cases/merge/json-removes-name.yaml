about: a resource must keep a name
basis: kustomize
files:
  fix.yaml: |
    - {op: remove, path: /metadata/name}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
  target: {name: web}
error: [fix.yaml, web, name]
