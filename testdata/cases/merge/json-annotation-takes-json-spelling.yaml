about: a number or boolean that a JSON patch makes an annotation is spelt as in JSON
basis: kustomize
files:
  fix.yaml: |
    - op: add
      path: /metadata/annotations
      value: {a: 1.10, b: 0x1F, c: True, d: null, e: "1.10"}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
  target: {name: web}
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web, annotations: {a: "1.1", b: "31", c: "true", d: "null", e: "1.10"}}
