# The PatchSet's schema, for editors and linters. A PatchSet is never applied to a cluster, so no cluster needs this.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: patchsets.patchset.dev
spec:
  group: patchset.dev
  names: {kind: PatchSet, listKind: PatchSetList, plural: patchsets, singular: patchset}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: Patches for Kubernetes manifests, and where to find them.
        type: object
        required: [apiVersion, kind]
        properties:
          apiVersion: {type: string, enum: [patchset.dev/v1]}
          kind: {type: string, enum: [PatchSet]}
          metadata: {type: object}
          strict:
            description: True turns warnings into errors. False keeps a likely typo a warning even where the caller hides warnings.
            type: boolean
          repositories:
            description: Git repositories and directories that entries name with `repository`.
            type: array
            items:
              type: object
              required: [name]
              properties:
                name: {description: What entries call this repository., type: string}
                url: {description: Any URL that git can fetch., type: string}
                directory: {description: "In the place of `url`, a library in the same checkout.", type: string}
                ref: {description: "A branch, a tag or a full commit id. The default is HEAD.", type: string}
                pin:
                  description: The commit that `ref` stood for, as written by `patchset update`.
                  type: object
                  required: [commit]
                  properties:
                    ref: {description: The ref that was resolved; it must equal the repository's., type: string}
                    commit: {description: The full commit id., type: string}
                allow: &allow
                  description: The only resources that may be touched. Without it, all may be.
                  type: array
                  items: &bound
                    type: object
                    properties:
                      group: {description: 'A glob; "" is the core group.', type: string}
                      version: &glob {description: A glob., type: string}
                      kind: *glob
                      name: *glob
                      namespace: *glob
                      fields:
                        description: Paths. With them, the pattern speaks only of changes under these.
                        type: array
                        items: {type: string}
                deny: &deny
                  description: Resources that may not be touched. It wins over `allow`.
                  type: array
                  items: *bound
                allowCreate:
                  description: The only resources that its fragments may create. Without it, they may create none.
                  type: array
                  items: *bound
          patches:
            description: The patches, applied in order after the fragments.
            type: array
            items:
              type: object
              properties:
                name:
                  description: Names the entry in messages and records. An entry with a `mode` needs one.
                  type: string
                patch: &patch
                  description: The text itself, or the same as YAML.
                  x-kubernetes-preserve-unknown-fields: true
                path: &path
                  description: A file, a directory, a glob, a git URL or an HTTP URL.
                  type: string
                repository: &repository
                  description: >-
                    The name of the repository that holds `path`. In `fragments` and `schemas`, no `path` means what
                    its Library lists.
                  type: string
                files: &files
                  description: Files carried inline, as written by `patchset bundle`.
                  type: array
                  items:
                    type: object
                    required: [origin, text]
                    properties:
                      origin: {description: What messages call this file., type: string}
                      text: {description: The file's exact content., type: string}
                configMap: &configMap
                  description: A ConfigMap among the input that holds the text.
                  type: object
                  required: [name]
                  properties:
                    name: {description: Its current name or an earlier one., type: string}
                    namespace: {description: Needed when the name is not unique., type: string}
                    key: {description: The default is every key in name order., type: string}
                create:
                  description: A resource to create, in the place of a source. With a `target`, one for each that it selects.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                use: {description: "The name of a fragment to apply, in the place of a source.", type: string}
                with:
                  description: The arguments for `use`.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                at:
                  description: A path, or a list of paths. The patch applies to each place found.
                  x-kubernetes-preserve-unknown-fields: true
                target:
                  description: Patches every resource that meets all the fields given.
                  type: object
                  properties:
                    group: &pattern
                      description: A regular expression for the whole value, or a glob if it starts with `*`.
                      type: string
                    version: *pattern
                    kind: *pattern
                    name: *pattern
                    namespace: *pattern
                    labelSelector: {description: "A Kubernetes selector, such as `tier in (web,api)`.", type: string}
                    annotationSelector: {description: A Kubernetes selector on annotations., type: string}
                mode: &mode
                  description: >-
                    For files that are edited in place. ApplyOnce patches each resource once; ApplyAlways patches it
                    again whenever the source changes.
                  type: string
                  enum: [ApplyOnce, ApplyAlways]
                options: &options
                  description: How the patches match and merge.
                  type: object
                  properties:
                    allowNameChange: {description: Lets a merge patch rename its target., type: boolean}
                    allowKindChange: {description: Lets a merge patch change its target's kind., type: boolean}
                    onNoMatch:
                      description: The default is `error` for a literal identity and `warn` for a target or a glob.
                      type: string
                      enum: [error, warn, ignore]
                    listOrder:
                      description: >-
                        `patch`, the default, puts the patch's elements first, as kustomize does. `resource` leaves
                        existing elements in place and appends new ones.
                      type: string
                      enum: [patch, resource]
                    lists:
                      description: How lists merge, by path; `*` stands for every element or key.
                      type: object
                      additionalProperties:
                        description: "`append`, `replace`, or a list of the key fields."
                        x-kubernetes-preserve-unknown-fields: true
                    overwrite: {description: "With false, only what is missing or null is added.", type: boolean}
                    unlessSet:
                      description: Skips a resource that has a value at any of these paths.
                      type: array
                      items: {type: string}
                    createParents: {description: A JSON `add` creates the maps and lists on its way., type: boolean}
                    allowMissing: {description: A JSON operation that finds nothing does nothing., type: boolean}
                    ifExists:
                      description: What `create` does if the resource exists with other content. The default is `error`.
                      type: string
                      enum: [error, keep]
                allow: *allow
                deny: *deny
          fragments:
            description: A library of named patches, for the annotation patchset.dev/use and for entries with `use`.
            type: array
            items:
              type: object
              properties:
                patch: *patch
                path: *path
                repository: *repository
                files: *files
                configMap: *configMap
                mode: *mode
                options: *options
                allow: *allow
                deny: *deny
          schemas:
            description: CRDs and OpenAPI documents, which give list keys and validation for custom kinds.
            type: array
            items:
              type: object
              properties:
                patch: *patch
                path: *path
                repository: *repository
                files: *files
                configMap: *configMap
                fromInput: {description: Uses the CRDs among the input., type: boolean}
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
