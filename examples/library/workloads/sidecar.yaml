apiVersion: patchset.dev/v1
kind: Fragment
metadata:
  name: sidecar
description: >-
  Adds a sidecar that fits the restricted profile. It is an init container that keeps running, so it starts before
  the workload's containers and lets a Job finish. That needs Kubernetes 1.29. Use it before default-requests or
  production, so that it gets the requests which an autoscaler needs.
parameters:
  image: {description: Its image., type: string}
  name: {description: Its name., type: string, default: sidecar}
  args: {description: Its arguments., type: array, items: {type: string}, default: null}
patches:
- at: $pod/spec
  options:
    listOrder: resource
  patch:
    initContainers:
    - name: {$param: name}
      image: {$param: image}
      args: {$param: args}
      restartPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        runAsNonRoot: true
        capabilities:
          drop: [ALL]
        seccompProfile:
          type: RuntimeDefault
