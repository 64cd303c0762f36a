# Keep this last under `components`: there it runs just before `patches`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
transformers:
- patchset.yaml
