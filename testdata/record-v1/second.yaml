apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: prod
patches:
- name: every-form
  mode: ApplyAlways
  target: {labelSelector: tier=old}
  patch: |
    - {op: replace, path: /metadata/labels/tier, value: new}
    - {op: remove, path: /spec/containers/0/args/0}
