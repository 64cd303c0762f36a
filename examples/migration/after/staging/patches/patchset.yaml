apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: staging
repositories:
- name: platform
  directory: ../../platform
fragments:
- repository: platform
patches:
- use: hardening
  with: {limitsMemory: 256Mi}
