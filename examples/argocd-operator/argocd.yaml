# Both of patchset's routes, for an Argo CD that its operator or OpenShift GitOps runs. Add these fields to your own
# ArgoCD resource. No container names a user, since OpenShift assigns one.
apiVersion: argoproj.io/v1beta1
kind: ArgoCD
metadata:
  name: argocd
spec:
  kustomizeBuildOptions: --enable-alpha-plugins --helm-command=helm-is-not-enabled
  repo:
    initContainers:
    - name: copy-patchset
      image: registry.example.com/patchset:0.2.0
      command: [cp, /usr/local/bin/patchset, /tools/patchset]
      securityContext: &restricted
        runAsNonRoot: true
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
      volumeMounts:
      - {name: patchset-tools, mountPath: /tools}
    - name: install-patchset-plugin
      image: registry.example.com/patchset:0.2.0
      command: [/usr/local/bin/patchset, install-plugin]
      env:
      - {name: KUSTOMIZE_PLUGIN_HOME, value: /kustomize-plugins}
      securityContext: *restricted
      volumeMounts:
      - {name: patchset-kustomize-plugins, mountPath: /kustomize-plugins}
    env:
    - {name: KUSTOMIZE_PLUGIN_HOME, value: /kustomize-plugins}
    volumeMounts:
    - {name: patchset-kustomize-plugins, mountPath: /kustomize-plugins, readOnly: true}
    - {name: patchset-tools, mountPath: /usr/local/bin/patchset, subPath: patchset, readOnly: true}
    # Only charts and plain directories need the sidecar. The operator gives it the repo server's image.
    sidecarContainers:
    - name: patchset
      command: [/var/run/argocd/argocd-cmp-server]
      securityContext: *restricted
      volumeMounts:
      - {name: var-files, mountPath: /var/run/argocd}
      - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
      - {name: ssh-known-hosts, mountPath: /app/config/ssh}
      - {name: patchset-plugin, mountPath: /home/argocd/cmp-server/config/plugin.yaml, subPath: plugin.yaml}
      - {name: patchset-tools, mountPath: /usr/local/bin/patchset, subPath: patchset}
      - {name: patchset-tmp, mountPath: /tmp}
    volumes:
    - {name: patchset-tools, emptyDir: {}}
    - {name: patchset-kustomize-plugins, emptyDir: {}}
    - {name: patchset-plugin, configMap: {name: patchset-plugin}}
    - {name: patchset-tmp, emptyDir: {}}
