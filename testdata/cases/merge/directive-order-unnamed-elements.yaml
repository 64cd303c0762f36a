about: an unnamed element goes before a named one only if it did so in the resource
basis: design
files:
  fix.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      volumes:
      - {name: e}
      $setElementOrder/volumes: [{name: e}, {name: c}, {name: absent}, {name: a}]
resources: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    volumes:
    - {name: a}
    - {name: b}
    - {name: c}
    - {name: d}
patches:
- path: fix.yaml
expect: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    volumes:
    - {name: e}
    - {name: b}
    - {name: c}
    - {name: a}
    - {name: d}
