about: a built-in resource inside a custom one merges by its own schema
basis: kustomize
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec: {pod: {spec: {volumes: [{name: b}]}}}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec:
    pod:
      apiVersion: v1
      kind: Pod
      spec: {volumes: [{name: a}]}
patches:
- path: fix.yaml
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec:
    pod:
      apiVersion: v1
      kind: Pod
      spec: {volumes: [{name: b}, {name: a}]}
