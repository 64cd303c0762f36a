resources:
- project.yaml
- storefront.yaml
transformers:
- patchset.yaml
