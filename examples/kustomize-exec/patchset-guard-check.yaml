apiVersion: builtin
kind: PatchTransformer
metadata:
  name: patchset-guard
target: {kind: ConfigMap, name: patchset-guard}
patch: |
  - {op: test, path: "/patchset did not run: build with --enable-alpha-plugins --enable-exec", value: 0}
