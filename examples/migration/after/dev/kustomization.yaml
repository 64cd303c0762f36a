apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop-dev
resources:
- ../base
components:
- patches  # Shared fragments, which run before the patches of this file.
