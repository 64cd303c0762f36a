about: a document that is only text is an error
basis: kustomize
files:
  fix.yaml: |
    other.yaml
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- path: fix.yaml
error: [fix.yaml]
