# For tools that read CRDs; no cluster needs it. scripts/generate-reference makes it from the schema.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: libraries.patchset.dev}
spec:
  group: patchset.dev
  names: {kind: Library, listKind: LibraryList, plural: libraries, singular: library}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: Says, as library.yaml, where a repository's fragments and schemas are.
        required: [apiVersion, kind]
        type: object
        properties:
          apiVersion:
            description: The version of this format.
            enum: [patchset.dev/v1]
            type: string
          kind:
            description: What this document is.
            enum: [Library]
            type: string
          metadata: {type: object}
          fragments:
            description: What an entry of a PatchSet's `fragments` gets when it has no `path`.
            type: array
            items:
              required: [path]
              type: object
              properties:
                path: &id001 {description: 'A file, a directory or a glob, from the top.', type: string}
          schemas:
            description: The same for `schemas`.
            type: array
            items:
              required: [path]
              type: object
              properties:
                path: *id001
          podTemplates:
            description: Where `$pod` and `$containers` find the pods of custom kinds.
            type: array
            items:
              required: [kind, paths]
              type: object
              properties:
                group: {description: The kind's API group. The default is any., type: string}
                kind: {description: The kind., type: string}
                paths:
                  description: The paths of the maps that have `spec.containers`.
                  type: array
                  items: {type: string}
