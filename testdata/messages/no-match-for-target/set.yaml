apiVersion: patchset.dev/v1
kind: PatchSet
metadata: {name: prod}
patches:
- target: {name: w-*}
  patch: |
    - {op: remove, path: /spec/paused}
- target: {kind: Deployment, labelSelector: tier=back}
  patch: |
    - {op: remove, path: /spec/paused}
