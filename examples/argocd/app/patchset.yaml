apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: prod
patches:
- path: prod.yaml
