apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: invoices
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
      name: 'invoices-{{.env}}'
      labels:
        env: '{{.env}}'
    spec:
      project: billing
      source:
        repoURL: https://git.example.com/billing/invoices.git
        path: 'deploy/{{.env}}'
      destination:
        name: '{{.env}}'
        namespace: billing
