about: an order must name every element of the patch
basis: kubectl
files:
  fix.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      volumes:
      - {name: cache}
      $setElementOrder/volumes: [{name: a}]
resources: |
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    volumes:
    - {name: a}
patches:
- path: fix.yaml
error: [fix.yaml, web, volumes, cache]
