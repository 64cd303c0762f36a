apiVersion: patchset.dev/v1
kind: PatchSet
metadata: {name: prod}
fragments:
- patch: |
    {apiVersion: v1, kind: Service, metadata: {name: standard}}
    ---
    {apiVersion: apps/*, kind: "*", metadata: {name: standard-app}}
