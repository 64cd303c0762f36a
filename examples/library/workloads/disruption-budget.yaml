apiVersion: patchset.dev/v1
kind: Fragment
metadata:
  name: disruption-budget
description: >-
  Gives each workload a PodDisruptionBudget of its name, with its own selector. Leave out a workload that has one under
  another name, since Kubernetes evicts no pod that two budgets select.
parameters:
  maxUnavailable:
    description: How many of its pods a drain may take at once, as a count or a percentage.
    x-kubernetes-int-or-string: true
    pattern: ^[1-9][0-9]*%$
    minimum: 1
    default: 1
patches:
- target: {kind: Deployment|StatefulSet|Rollout}
  create:
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata:
      name: {$from: /metadata/name}
    spec:
      maxUnavailable: {$param: maxUnavailable}
      unhealthyPodEvictionPolicy: AlwaysAllow
      selector: {$from: /spec/selector}
