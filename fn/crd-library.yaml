# A Library's schema, for editors and linters. A Library is never applied to a cluster.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: libraries.patchset.dev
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
        description: Says, as library.yaml at a repository's top, where its fragments and schemas are.
        type: object
        required: [apiVersion, kind]
        properties:
          apiVersion: {type: string, enum: [patchset.dev/v1]}
          kind: {type: string, enum: [Library]}
          metadata: {type: object}
          fragments:
            description: What an entry of a PatchSet's `fragments` gets when it has no `path`.
            type: array
            items: &entry
              type: object
              required: [path]
              properties:
                path: {description: "A file, a directory or a glob, from the top.", type: string}
          schemas:
            description: The same for `schemas`.
            type: array
            items: *entry
          podTemplates:
            description: Where `$pod` and `$containers` find the pods of custom kinds.
            type: array
            items:
              type: object
              required: [kind, paths]
              properties:
                group: {description: The kind's API group. The default is any., type: string}
                kind: {description: The kind., type: string}
                paths:
                  description: The paths of the maps that have `spec.containers`; `*` stands for every element or key.
                  type: array
                  items: {type: string}
