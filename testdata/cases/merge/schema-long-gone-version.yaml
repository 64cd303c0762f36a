about: a version that was gone before 1.21 is unknown
basis: kustomize
files:
  fix.yaml: |
    apiVersion: apps/v1beta2
    kind: Deployment
    metadata: {name: web}
    spec: {template: {spec: {containers: [{name: b}]}}}
resources: |
  apiVersion: apps/v1beta2
  kind: Deployment
  metadata: {name: web}
  spec: {template: {spec: {containers: [{name: a}]}}}
patches:
- path: fix.yaml
expect: |
  apiVersion: apps/v1beta2
  kind: Deployment
  metadata: {name: web}
  spec: {template: {spec: {containers: [{name: b}]}}}
