# No function annotation: that is what makes kustomize look for the plugin.
apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: prod
strict: true # kustomize shows a plugin's messages only if it fails
patches:
- path: prod.yaml
