apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: shop
  namespace: argocd
  annotations:
    patchset.dev/use: no-night-syncs
spec:
  sourceRepos: ["https://git.example.com/shop/*"]
  syncWindows:
  # Black Friday.
  - kind: deny
    schedule: "0 0 23-30 11 *"
    duration: 24h
    applications: ["*"]
