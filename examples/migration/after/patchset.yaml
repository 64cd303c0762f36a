apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: prod
  annotations:
    config.kubernetes.io/function: |
      exec: {path: patchset}
patches:
- path: prod.yaml
- target: {kind: Deployment, name: web}
  patch: |
    - {op: add, path: /spec/minReadySeconds, value: 10}
- patch: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: patchset-guard}, $patch: delete}
