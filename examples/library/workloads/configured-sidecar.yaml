apiVersion: patchset.dev/v1
kind: Fragment
metadata:
  name: configured-sidecar
description: >-
  Adds a sidecar, and a ConfigMap with its files, which the workloads of a namespace share. A change to the files
  reaches running pods, but does not restart them.
parameters:
  image: {description: Its image., type: string}
  files:
    description: The text of each file under its name.
    type: object
    additionalProperties: {type: string}
  name: {description: Its name., type: string, default: sidecar}
  args: {description: Its arguments., type: array, items: {type: string}, default: null}
  configMap:
    description: The name of the ConfigMap, and of its volume.
    type: string
    default: {$join: [{$param: name}, -config]}
  mountPath:
    description: The directory in which it finds the files.
    type: string
    default: {$join: [/etc/, {$param: name}]}
patches:
- target: &workloads {kind: Deployment|StatefulSet|DaemonSet|Job|CronJob|Rollout}
  create:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {$param: configMap}
    data: {$param: files}
- target: *workloads
  use: sidecar
  with:
    image: {$param: image}
    name: {$param: name}
    args: {$param: args}
- target: *workloads
  at: $pod/spec
  options:
    listOrder: resource
  patch:
    initContainers:
    - name: {$param: name}
      volumeMounts:
      - name: {$param: configMap}
        mountPath: {$param: mountPath}
        readOnly: true
    volumes:
    - name: {$param: configMap}
      configMap:
        name: {$param: configMap}
