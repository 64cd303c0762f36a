about: a null adds nothing to a primitive list
basis: kustomize
files:
  fix.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web, finalizers: [null, b]}
resources: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web, finalizers: [a]}
patches:
- path: fix.yaml
expect: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web, finalizers: [b, a]}
