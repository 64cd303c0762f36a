apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: storefront
  namespace: argocd
  annotations:
    patchset.dev/use: progressive-rollout
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - env: staging
      - env: production
  template:
    metadata:
      name: 'storefront-{{.env}}'
      labels:
        env: '{{.env}}'
    spec:
      project: shop
      source:
        repoURL: https://git.example.com/shop/storefront.git
        path: 'deploy/{{.env}}'
      destination:
        name: '{{.env}}'
        namespace: shop
