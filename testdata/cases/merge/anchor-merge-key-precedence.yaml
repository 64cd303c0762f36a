about: own keys win over merged ones, and earlier sources over later
basis: kustomize
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web}
    spec:
      a: &a {p: a, q: a}
      b: &b {p: b, q: b, r: b}
      c: {<<: [*a, *b], p: c}
resources: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
patches:
- path: fix.yaml
expect: |
  apiVersion: example.com/v1
  kind: Widget
  metadata: {name: web}
  spec:
    a: {p: a, q: a}
    b: {p: b, q: b, r: b}
    c: {p: c, q: a, r: b}
