apiVersion: patchset.dev/v1
kind: Library
metadata:
  name: platform
fragments:
- path: argocd/
- path: network/
- path: workloads/
