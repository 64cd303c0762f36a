about: an order names the exact port before one that only shares its number
basis: design
files:
  fix.yaml: |
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      $setElementOrder/ports: [{port: 53}, {port: 80}, {port: 53, protocol: UDP}]
resources: |
  apiVersion: v1
  kind: Service
  metadata: {name: web}
  spec:
    ports:
    - {port: 53, protocol: UDP}
    - {port: 53}
    - {port: 80}
patches:
- path: fix.yaml
expect: |
  apiVersion: v1
  kind: Service
  metadata: {name: web}
  spec:
    ports:
    - {port: 53}
    - {port: 80}
    - {port: 53, protocol: UDP}
