about: an error in a directive names the resource of its document
basis: kustomize
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec: {$patch: drop}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- path: fix.yaml
error: [fix.yaml, Widget/web, drop]
