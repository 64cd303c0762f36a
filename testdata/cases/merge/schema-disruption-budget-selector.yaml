about: the selector of a PodDisruptionBudget merges
basis: kustomize
files:
  fix.yaml: |
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: web}
    spec: {selector: {matchLabels: {b: x}}}
resources: |
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: web}
  spec: {selector: {matchLabels: {a: x}}}
patches:
- path: fix.yaml
expect: |
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: web}
  spec: {selector: {matchLabels: {a: x, b: x}}}
