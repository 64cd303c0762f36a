apiVersion: patchset.dev/v1
kind: PatchSet
metadata:
  name: prod
repositories:
- name: platform
  directory: ../../library
fragments:
- repository: platform
patches:
- use: registry-mirror
  with: {mirror: mirror.example.com}
- target: {kind: Deployment, name: web}
  patch: |
    - {op: replace, path: /spec/replicas, value: 3}
