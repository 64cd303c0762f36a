about: a document finds its resource by any earlier name
basis: kustomize
files:
  fix.yaml: |
    - {op: replace, path: /metadata/name, value: middle}
  second.yaml: |
    - {op: replace, path: /metadata/name, value: last}
  third.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: middle}
    spec: {size: 2}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- {path: fix.yaml, target: {name: web}}
- {path: second.yaml, target: {name: web}}
- {path: third.yaml}
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: last}
  spec: {size: 2}
