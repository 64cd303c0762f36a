apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- web.yaml
- patchset-guard.yaml
transformers:
- patchset.yaml
- patchset-guard-check.yaml
