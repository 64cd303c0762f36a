about: a JSON patch may change the whole identity
basis: kustomize
files:
  fix.yaml: |
    - {op: replace, path: /apiVersion, value: example.com/v2}
    - {op: replace, path: /kind, value: Gadget}
    - {op: add, path: /metadata/namespace, value: prod}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
  target: {name: web}
expect: |
  apiVersion: example.com/v2
  kind: Gadget
  metadata: {name: web, namespace: prod}
