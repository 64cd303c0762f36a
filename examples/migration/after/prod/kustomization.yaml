apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop-prod
resources:
- ../base
components:
- patches  # Shared fragments, which run before the patches of this file.
patches:
- path: replicas.yaml
# Only production is reachable from outside.
- target: {kind: Service, name: web}
  patch: |
    - {op: add, path: /spec/type, value: LoadBalancer}
