about: a directive is an error at any depth of an atomic list
basis: design
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec: [{a: {$retainKeys: []}}]
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
error: [fix.yaml, web, $retainKeys]
