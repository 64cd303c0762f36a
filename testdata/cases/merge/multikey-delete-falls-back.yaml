about: a delete with a protocol that none has takes the elements that omit it
basis: design
files:
  fix.yaml: |
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      ports:
      - {port: 53, protocol: TCP, $patch: delete}
resources: |
  apiVersion: v1
  kind: Service
  metadata: {name: web}
  spec:
    ports:
    - {port: 53}
    - {port: 53, protocol: UDP}
patches:
- path: fix.yaml
expect: |
  apiVersion: v1
  kind: Service
  metadata: {name: web}
  spec:
    ports:
    - {port: 53, protocol: UDP}
