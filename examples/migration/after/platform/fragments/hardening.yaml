apiVersion: patchset.dev/v1
kind: Fragment
metadata:
  name: hardening
description: >-
  Sets automountServiceAccountToken, securityContext, resources, readinessProbe, livenessProbe,
  volumeMounts and volumes in the Deployment web.
parameters:
  limitsMemory:
    type: string
    description: Sets containers.web.resources.limits.memory.
patches:
- patch:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      template:
        spec:
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            seccompProfile:
              type: RuntimeDefault
          containers:
          - name: web
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities:
                drop:
                - ALL
            resources:
              requests:
                cpu: 100m
              limits:
                memory: {$param: limitsMemory}
            readinessProbe:
              httpGet:
                path: /ready
                port: 80
              periodSeconds: 5
            livenessProbe:
              httpGet:
                path: /healthy
                port: 80
              periodSeconds: 20
            # The root file system is read-only, so scratch files need a volume.
            volumeMounts:
            - name: scratch
              mountPath: /tmp
          volumes:
          - name: scratch
            emptyDir:
              sizeLimit: 100Mi
