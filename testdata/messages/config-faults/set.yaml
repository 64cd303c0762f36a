apiVersion: patchset.dev/v1
kind: PatchSet
metadata: {name: prod}
stirct: true
repositories:
- name: platform
  url: https://ci:hunter2@git.example.com/shared.git
  ref: v2
  pin: {ref: v1, commit: 9fceb02d1a3b5c7e9f0a2b4c6d8e0f1a3b5c7d9e}
patches:
- {path: p.yaml, options: {overwite: false}}
- {path: p.yaml, patch: x}
- {path: p.yaml, repository: platfrom}
- {path: p.yaml, mode: ApplyOnce}
- {path: p.yaml, mode: applyalways}
- {path: p.yaml, target: {name: "web("}}
- {path: p.yaml, options: {lists: {spec/a: append}}}
- {path: p.yaml, options: {lists: {/spec/a: name}}}
- p.yaml
