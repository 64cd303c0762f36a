about: a cluster-scoped resource is not in the default namespace
basis: kustomize
files:
  fix.yaml: |
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: web, labels: {hit: x}}
resources: |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web}
  ---
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: web}
patches:
- path: fix.yaml
  target: {namespace: default}
expect: |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web, labels: {hit: x}}
  ---
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: web}
