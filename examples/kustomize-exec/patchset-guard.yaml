# The PatchSet deletes this. If kustomize skips the function, patchset-guard-check.yaml finds it and fails the build.
apiVersion: v1
kind: ConfigMap
metadata:
  name: patchset-guard
