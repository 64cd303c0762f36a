apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: ledger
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
      name: 'ledger-{{.env}}'
      labels:
        env: '{{.env}}'
    spec:
      project: billing
      source:
        repoURL: https://git.example.com/billing/ledger.git
        path: 'deploy/{{.env}}'
      destination:
        name: '{{.env}}'
        namespace: billing
  # All regions must change schema together.
  strategy:
    type: AllAtOnce
