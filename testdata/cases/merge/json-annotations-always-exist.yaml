about: an annotation can be added where there were none
basis: kustomize
files:
  fix.yaml: |
    - {op: add, path: /metadata/annotations/a, value: x}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
  target: {name: web}
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web, annotations: {a: x}}
