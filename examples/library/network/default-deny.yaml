apiVersion: patchset.dev/v1
kind: Fragment
metadata:
  name: default-deny
description: >-
  Gives each Namespace, and the namespace of each workload, a NetworkPolicy that denies all traffic to and from its
  pods but for DNS. Other policies then allow what is needed.
parameters:
  dnsNamespace: {description: The namespace of the cluster's DNS pods., type: string, default: kube-system}
  dnsLabel: {description: The key of a label that they have., type: string, default: k8s-app}
  dnsLabelValue: {description: Its value., type: string, default: kube-dns}
  dnsPort: {description: The port that they listen on., type: integer, minimum: 1, maximum: 65535, default: 53}
# All who ask for the same policy in one namespace get one between them.
# The DNS pods are not selected with matchLabels, since an overlay's commonLabels would add its own labels there.
patches:
- target: {kind: Namespace|Deployment|StatefulSet|DaemonSet|Job|CronJob|Rollout}
  create:
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: default-deny
    spec:
      podSelector: {}
      policyTypes: [Ingress, Egress]
      egress:
      - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {$param: dnsNamespace}
          podSelector:
            matchExpressions:
            - key: {$param: dnsLabel}
              operator: In
              values: [{$param: dnsLabelValue}]
        ports:
        - protocol: UDP
          port: {$param: dnsPort}
        - protocol: TCP
          port: {$param: dnsPort}
