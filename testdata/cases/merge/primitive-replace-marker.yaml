about: a marker works among finalizers
basis: kustomize
files:
  fix.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web, finalizers: [b, {$patch: replace}]}
resources: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web, finalizers: [a]}
patches:
- path: fix.yaml
expect: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web, finalizers: [b]}
