apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
namePrefix: prod-
resources:
- web.yaml
- guard.yaml
transformers:
- patchset.yaml
- guard-check.yaml
