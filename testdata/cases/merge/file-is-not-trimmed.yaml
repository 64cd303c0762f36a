about: a block at the end of a file keeps its newline
basis: kustomize
files:
  fix.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data:
      a: |
        text
resources: |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web}
patches:
- path: fix.yaml
expect: |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web}
  data: {a: "text\n"}
