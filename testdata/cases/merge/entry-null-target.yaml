about: a null target is no target
basis: kustomize
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec: {size: 2}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
  ---
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web}
patches:
- path: fix.yaml
  target: null
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 2}
  ---
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web}
