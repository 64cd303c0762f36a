apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
namePrefix: prod-
resources:
- web.yaml
patchesStrategicMerge:
- prod.yaml
patches:
- target: {kind: Deployment, name: web}
  patch: |
    - {op: add, path: /spec/minReadySeconds, value: 10}
