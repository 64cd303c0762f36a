about: allowKindChange changes the kind alone
basis: kustomize
files:
  fix.yaml: |
    apiVersion: other.example.com/v2
    kind: Gadget
    metadata: {name: other, namespace: other}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec: {size: 1}
patches:
- path: fix.yaml
  target: {name: web}
  options: {allowKindChange: true}
expect: |
  apiVersion: example.com/v1
  kind: Gadget
  metadata: {name: web}
  spec: {size: 1}
