# A Fragment's schema, for editors and linters. A Fragment is never applied to a cluster.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fragments.patchset.dev
spec:
  group: patchset.dev
  names: {kind: Fragment, listKind: FragmentList, plural: fragments, singular: fragment}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: Patches with a name and parameters, which resources and PatchSets use.
        type: object
        required: [apiVersion, kind, metadata, patches]
        properties:
          apiVersion: {type: string, enum: [patchset.dev/v1]}
          kind: {type: string, enum: [Fragment]}
          metadata: {type: object}
          description: {description: What it does., type: string}
          deprecated: {description: What to use instead. Each use gets a warning that quotes it., type: string}
          parameters:
            description: By name. Each has the keywords of a CRD's property; one without a `default` is required.
            type: object
            additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
          patches:
            description: Applied in order. Each has `patch`, `create` or `use`.
            type: array
            items:
              type: object
              properties:
                patch:
                  description: A merge patch or a JSON patch, as text or as the YAML itself.
                  x-kubernetes-preserve-unknown-fields: true
                create:
                  description: A resource to create. With a `target`, one for each resource that it selects.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                use: {description: The name of another fragment., type: string}
                with: &open
                  description: "The arguments for `use`; `{$param: NAME}` passes one on."
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                target: {<<: *open, description: "As in a PatchSet. `{$param: NAME}` in a field matches only that text."}
                at:
                  description: A path, or a list of paths. The patch applies to each place found.
                  x-kubernetes-preserve-unknown-fields: true
                options: {<<: *open, description: As in a PatchSet.}
