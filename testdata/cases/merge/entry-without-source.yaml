about: an entry needs a path or a patch
basis: kustomize
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- target: {name: web}
error: [path]
