about: deleting values from an absent list leaves it absent
basis: design
files:
  fix.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web, $deleteFromPrimitiveList/finalizers: [a]}
resources: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
patches:
- path: fix.yaml
expect: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
