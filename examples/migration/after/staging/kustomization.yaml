apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop-staging
resources:
- ../base
components:
- patches
patches:
- path: replicas.yaml
