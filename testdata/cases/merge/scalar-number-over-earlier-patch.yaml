about: a string that an earlier patch wrote keeps a number a string, if it needs quotes
basis: kustomize
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec:
      mode: on
  second.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec:
      mode: 1
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
- path: second.yaml
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {mode: "1"}
