apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: web
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  path: ./prod
  targetNamespace: shop
  sourceRef:
    kind: GitRepository
    name: web
