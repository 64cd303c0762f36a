apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: prod
  annotations:
    config.kubernetes.io/function: |
      exec: {path: patchset}
patches:
- patch: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: patchset-guard}, $patch: delete}
- path: prod.yaml
