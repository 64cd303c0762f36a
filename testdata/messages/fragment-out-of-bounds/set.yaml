apiVersion: patchset.dev/v1
kind: PatchSet
metadata: {name: prod}
fragments:
- deny: [{namespace: shop}]
  patch: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: standard}}
