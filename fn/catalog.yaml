# The entry for a catalog of KRM functions. Put the name that you push the image under in `image`.
apiVersion: config.kubernetes.io/v1alpha1
kind: KRMFunctionDefinition
metadata:
  name: patchsets.patchset.dev
spec:
  group: patchset.dev
  names:
    kind: PatchSet
  description: >-
    Applies strategic merge and JSON patches as kustomize does, from files that hold many documents, from git or from
    ConfigMaps, and leaves every other byte as it was.
  publisher: patchset
  tags: [mutator, transformer, patch]
  versions:
  - name: v1
    # A JSON patch that appends does so on every run, unless its entry has a `mode`.
    idempotent: false
    license: Apache-2.0
    usage: README.md
    examples:
    - examples/kustomize-container
    - examples/fn-run
    - examples/kpt
    runtime:
      container:
        image: patchset:dev
        requireNetwork: false       # only for git and HTTP sources that are not bundled
        requireStorageMount: false  # only for local files in a kustomize build
