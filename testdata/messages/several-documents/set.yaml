apiVersion: patchset.dev/v1
kind: PatchSet
metadata: {name: prod}
patches:
- target: {name: web}
  patch: |
    - {op: remove, path: /spec/paused}
    ---
    - {op: remove, path: /spec/replicas}
- target: {name: web}
  patch: |
    - {op: remove, path: /spec/paused}
    ---
    {kind: Deployment, metadata: {name: web}}
- target: {name: web}
  patch: |
    {kind: Deployment, metadata: {name: a}}
    ---
    {kind: Deployment, metadata: {name: b}}
- patch: |
    - {op: remove, path: /spec/paused}
- target: {name: web}
  options: {overwrite: false}
  patch: |
    - {op: remove, path: /spec/paused}
