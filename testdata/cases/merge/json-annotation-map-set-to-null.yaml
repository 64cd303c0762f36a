about: annotations that a JSON patch sets to null are removed
basis: kustomize
files:
  fix.yaml: |
    - {op: replace, path: /metadata/annotations, value: null}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web, annotations: {a: x}}
patches:
- path: fix.yaml
  target: {name: web}
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
