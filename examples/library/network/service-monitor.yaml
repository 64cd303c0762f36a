apiVersion: patchset.dev/v1
kind: Fragment
metadata:
  name: service-monitor
description: >-
  Gives each Service that has a metrics port a ServiceMonitor of its name, for the Prometheus Operator. The Service gets
  the labels service-monitor, by which the monitor selects it and no other, and service-monitor-port.
parameters:
  port: {description: The name of the Service's port., type: string, pattern: "^[a-z0-9-]+$", default: metrics}
  path: {description: The path to scrape., type: string, pattern: ^/, default: /metrics}
  interval:
    description: How often to scrape. Without it, Prometheus decides.
    type: string
    pattern: ^([0-9]+(ms|[smh]))+$
    default: null
  labels:
    description: The labels by which your Prometheus picks its monitors.
    type: object
    additionalProperties: {type: string}
    default: null
# The first entry labels the Services that have the port, and the second selects them by a label.
patches:
- target: {kind: Service}
  at: {$join: [/spec/ports/name=, {$param: port}]}
  options:
    createParents: true
  patch:
  - op: add
    path: $root/metadata/labels/service-monitor
    value: {$from: $root/metadata/name}
  - op: add
    path: $root/metadata/labels/service-monitor-port
    value: {$param: port}
- target:
    kind: Service
    labelSelector: {$join: [service-monitor-port=, {$param: port}]}
  create:
    apiVersion: monitoring.coreos.com/v1
    kind: ServiceMonitor
    metadata:
      name: {$from: /metadata/name}
      labels: {$param: labels}
    spec:
      selector:
        matchLabels:
          service-monitor: {$from: /metadata/labels/service-monitor}
      endpoints:
      - port: {$param: port}
        path: {$param: path}
        interval: {$param: interval}
