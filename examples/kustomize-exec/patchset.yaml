apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: prod
  annotations:
    config.kubernetes.io/function: |
      exec: {path: patchset}
patches:
- path: prod.yaml
