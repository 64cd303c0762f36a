about: a test for null passes on a missing key
basis: kustomize
files:
  fix.yaml: |
    - {op: test, path: /spec/absent, value: null}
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
  spec: {size: 1}
