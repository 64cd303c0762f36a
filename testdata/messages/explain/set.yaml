apiVersion: patchset.dev/v1
kind: PatchSet
metadata: {name: prod}
fragments:
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: standard}
    spec:
      replicas: 3
      strategy:
        type: RollingUpdate
        rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
      template:
        spec:
          tolerations:
          - {key: dedicated, operator: Equal, value: web, effect: NoSchedule}
patches:
- name: prod
  options: {listOrder: patch}
  patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop}
    spec:
      replicas: 5
      paused: null
      template:
        spec:
          initContainers:
          - name: warm
          containers:
          - name: app
            image: app:2
- options: {unlessSet: [/spec/strategy]}
  deny: [{kind: Secret}]
  patch: |
    {apiVersion: "*", kind: "*", metadata: {name: "*"}, spec: {strategy: {type: Recreate}}}
- patch: |
    {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, stringData: {password: hunter3}}
