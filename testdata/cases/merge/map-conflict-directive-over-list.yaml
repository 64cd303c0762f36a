about: a map with a directive does not mix with a list
basis: kustomize
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec: {$patch: delete}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: [a]
patches:
- path: fix.yaml
error: [fix.yaml, web, spec]
