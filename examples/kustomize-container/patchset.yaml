apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: prod
  annotations:
    config.kubernetes.io/function: |
      container:
        image: patchset:dev
        mounts:
        - {type: bind, src: ., dst: /source}
patches:
- path: prod.yaml
