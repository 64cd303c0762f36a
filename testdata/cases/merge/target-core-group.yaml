about: the core group is the empty string
basis: kustomize
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web, labels: {hit: x}}
resources: |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web}
  ---
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
  target: {group: ^$}
expect: |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web, labels: {hit: x}}
  ---
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
