about: a map does not go into a list of scalars
basis: kustomize
files:
  fix.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web, finalizers: [{b: c}]}
resources: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web, finalizers: [a]}
patches:
- path: fix.yaml
error: [fix.yaml, web, finalizers]
