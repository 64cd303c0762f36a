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
    - {op: replace, path: /spec/hostname, value: web}
    - {op: remove, path: /spec/containers/0/args/0}
    - {op: add, path: /spec/containers/0/args/-, value: c}
    - {op: add, path: /spec/containers/-, value: {name: proxy, image: "proxy:1"}}
    - {op: add, path: /spec/tolerations/0/effect, value: NoSchedule}
