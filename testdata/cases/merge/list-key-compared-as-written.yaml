about: 1.10 is the key "1.10", and not "1.1"
basis: kustomize
files:
  fix.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      volumes:
      - {name: 1.10, emptyDir: {}}
resources: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    volumes:
    - {name: "1.1"}
    - {name: "1.10"}
patches:
- path: fix.yaml
expect: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    volumes:
    - {name: "1.10", emptyDir: {}}
    - {name: "1.1"}
