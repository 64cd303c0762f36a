apiVersion: patchset.dev/v1
kind: Fragment
metadata:
  name: production
description: What every workload in production gets, under one name.
parameters:
  memory: {description: The memory request of containers that have none., type: string, default: 128Mi}
  except: {description: "The containers that restricted leaves as they are, such as istio-*.", type: string, default: null}
patches:
- use: restricted
  with: {except: {$param: except}}
- use: default-requests
  with: {memory: {$param: memory}}
- use: zone-spread
