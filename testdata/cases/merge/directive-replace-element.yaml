about: replace in a keyed element replaces that element alone
basis: design
files:
  fix.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      volumes:
      - {name: b, $patch: replace, secret: {secretName: s}}
resources: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    volumes:
    - {name: a}
    - {name: b, emptyDir: {}}
patches:
- path: fix.yaml
expect: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    volumes:
    - {name: b, secret: {secretName: s}}
    - {name: a}
