apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: dev
repositories:
- name: platform
  directory: ../../platform
fragments:
- repository: platform
patches:
- use: hardening
  with: {limitsMemory: 128Mi}
