about: < and > compare integers
basis: kustomize
files:
  fix.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {k: v}
resources: |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: a, labels: {rank: "2"}}
  ---
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: b, labels: {rank: "10"}}
  ---
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: c, labels: {rank: "x"}}
patches:
- path: fix.yaml
  target: {labelSelector: 'rank > 2, rank<11'}
expect: |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: a, labels: {rank: "2"}}
  ---
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: b, labels: {rank: "10"}}
  data: {k: v}
  ---
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: c, labels: {rank: "x"}}
