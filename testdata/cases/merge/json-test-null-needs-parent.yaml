about: a test for null fails where the parent is missing
basis: kustomize
files:
  fix.yaml: |
    - {op: test, path: /absent/key, value: null}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- path: fix.yaml
  target: {name: web}
error: [fix.yaml, web, /absent/key]
