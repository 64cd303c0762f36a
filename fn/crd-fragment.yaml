# For tools that read CRDs; no cluster needs it. scripts/generate-reference makes it from the schema.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fragments.patchset.dev}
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
        required: [apiVersion, kind, metadata, patches]
        type: object
        properties:
          apiVersion:
            description: The version of this format.
            enum: [patchset.dev/v1]
            type: string
          kind:
            description: What this document is.
            enum: [Fragment]
            type: string
          metadata: {type: object}
          description: {description: What it does., type: string}
          deprecated: {description: What to use instead. Each use gets a warning that quotes it., type: string}
          parameters:
            description: By name, with the keywords of a CRD's property. One without a `default` is required.
            type: object
            additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
          patches:
            description: Applied in order. Each has `patch`, `create` or `use`.
            type: array
            items:
              type: object
              properties:
                patch: {description: 'The text itself, or the same as YAML.', x-kubernetes-preserve-unknown-fields: true}
                create: {description: 'A resource to create. With a `target`, one for each resource that it selects.', type: object,
                  x-kubernetes-preserve-unknown-fields: true}
                target:
                  description: 'As in a PatchSet. `{$param: NAME}` matches only that text.'
                  type: object
                  properties:
                    group: &id001 {description: 'A regular expression for the whole value, or a glob if it starts with `*`.',
                      x-kubernetes-preserve-unknown-fields: true}
                    version: *id001
                    kind: *id001
                    name: *id001
                    namespace: *id001
                    labelSelector: {description: 'A Kubernetes selector, such as `tier in (web,api)`.', x-kubernetes-preserve-unknown-fields: true}
                    annotationSelector: {description: A Kubernetes selector on annotations., x-kubernetes-preserve-unknown-fields: true}
                at: {description: 'A path, or a list of paths. The patch applies to each place found.', x-kubernetes-preserve-unknown-fields: true}
                options:
                  description: How the patches match and merge.
                  type: object
                  properties:
                    allowNameChange: {description: Lets a merge patch rename its target., type: boolean}
                    allowKindChange: {description: Lets a merge patch change its target's kind., type: boolean}
                    onNoMatch:
                      description: The default is `error` for a literal identity and `warn` for a target or a glob.
                      enum: [error, warn, ignore]
                      type: string
                    listOrder:
                      description: '`patch` puts the patch''s elements first, as kustomize does. `resource` puts new ones
                        last.'
                      enum: [patch, resource]
                      type: string
                    lists:
                      description: 'How lists merge, by path: `append`, `replace`, or a list of the key fields.'
                      type: object
                      additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                    overwrite: {description: 'With false, only what is missing or null is added.', type: boolean}
                    unlessSet:
                      description: Skips a resource that has a value at any of these paths.
                      type: array
                      items: {type: string}
                    createParents: {description: A JSON `add` creates the maps and lists on its way., type: boolean}
                    allowMissing: {description: A JSON operation that finds nothing does nothing., type: boolean}
                    ifExists:
                      description: What `create` does if the resource exists with other content. The default is `error`.
                      enum: [error, keep]
                      type: string
                use: {description: The name of a fragment to apply., type: string}
                with: {description: The arguments for `use`., type: object, x-kubernetes-preserve-unknown-fields: true}
