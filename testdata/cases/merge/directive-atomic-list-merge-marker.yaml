about: an atomic list cannot be merged
basis: design
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec: [b, {$patch: merge}]
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: [a]
patches:
- path: fix.yaml
error: [fix.yaml, web, spec]
