about: a cluster-scoped kind matches whatever namespace is written
basis: kustomize
files:
  fix.yaml: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: web, namespace: b}
    rules: []
resources: |
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: web, namespace: a}
patches:
- path: fix.yaml
expect: |
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: web, namespace: a}
  rules: []
