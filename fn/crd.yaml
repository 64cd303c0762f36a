# For tools that read CRDs; no cluster needs it. scripts/generate-reference makes it from the schema.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: patchsets.patchset.dev}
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
        required: [apiVersion, kind]
        type: object
        properties:
          apiVersion:
            description: The version of this format.
            enum: [patchset.dev/v1]
            type: string
          kind:
            description: What this document is.
            enum: [PatchSet]
            type: string
          metadata: {type: object}
          repositories:
            description: Git repositories and directories that entries name with `repository`.
            type: array
            items:
              required: [name]
              type: object
              properties:
                name: {description: What entries call this repository., type: string}
                url: {description: Any URL that git can fetch., type: string}
                directory: {description: 'In the place of `url`, a library in the same checkout.', type: string}
                ref: {description: 'A branch, a tag or a full commit id. The default is HEAD.', type: string}
                pin:
                  description: The commit that `ref` stood for, as written by `patchset update`.
                  required: [commit]
                  type: object
                  properties:
                    ref: {description: The ref that was resolved; it must equal the repository's., type: string}
                    commit: {description: The full commit id., type: string}
                allow: &id009
                  description: The only resources that may be touched. Without it, all may be.
                  type: array
                  items:
                    type: object
                    properties:
                      group: &id002 {description: A glob; "" is the core group., type: string}
                      version: &id001 {description: A glob., type: string}
                      kind: *id001
                      name: *id001
                      namespace: *id001
                      fields: &id003
                        description: Paths. With them, the pattern speaks only of changes under these.
                        type: array
                        items: {type: string}
                deny: &id010
                  description: Resources that may not be touched. It wins over `allow`.
                  type: array
                  items:
                    type: object
                    properties:
                      group: *id002
                      version: *id001
                      kind: *id001
                      name: *id001
                      namespace: *id001
                      fields: *id003
                allowCreate:
                  description: The only resources that its fragments may create. The default is none.
                  type: array
                  items:
                    type: object
                    properties:
                      group: *id002
                      version: *id001
                      kind: *id001
                      name: *id001
                      namespace: *id001
                      fields: *id003
          schemas:
            description: CRDs and OpenAPI documents, for list keys and validation of custom kinds.
            type: array
            items:
              type: object
              properties:
                patch: &id004 {description: 'The text itself, or the same as YAML.', x-kubernetes-preserve-unknown-fields: true}
                files: &id005
                  description: Files carried inline, as written by `patchset bundle`.
                  type: array
                  items:
                    required: [origin, text]
                    type: object
                    properties:
                      origin: {description: What messages call this file., type: string}
                      text: {description: The file's exact content., type: string}
                path: &id006 {description: 'A file, a directory, a glob, a git URL or an HTTP URL.', type: string}
                repository: &id007 {description: 'The repository that holds `path`. Alone, it means all that its Library lists.',
                  type: string}
                configMap: &id008
                  description: A ConfigMap among the input that holds the text.
                  required: [name]
                  type: object
                  properties:
                    name: {description: Its current name or an earlier one., type: string}
                    namespace: {description: Needed when the name is not unique., type: string}
                    key: {description: The default is every key in name order., type: string}
                fromInput: {description: Uses the CRDs among the input., type: boolean}
          fragments:
            description: Named patches, for the annotation patchset.dev/use and for entries with `use`.
            type: array
            items:
              type: object
              properties:
                mode: &id011
                  description: In place, ApplyOnce patches each resource once, and ApplyAlways whenever the source changes.
                  enum: [ApplyOnce, ApplyAlways]
                  type: string
                patch: *id004
                files: *id005
                path: *id006
                repository: *id007
                configMap: *id008
                options: &id013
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
                allow: *id009
                deny: *id010
          patches:
            description: The patches, applied in order after the fragments.
            type: array
            items:
              type: object
              properties:
                name: {description: Names the entry in messages and records. An entry with a `mode` needs one., type: string}
                mode: *id011
                patch: *id004
                files: *id005
                path: *id006
                repository: *id007
                configMap: *id008
                use: {description: The name of a fragment to apply., type: string}
                with: {description: The arguments for `use`., type: object, x-kubernetes-preserve-unknown-fields: true}
                target:
                  description: Selects every resource that meets all the fields given.
                  type: object
                  properties:
                    group: &id012 {description: 'A regular expression for the whole value, or a glob if it starts with `*`.',
                      type: string}
                    version: *id012
                    kind: *id012
                    name: *id012
                    namespace: *id012
                    labelSelector: {description: 'A Kubernetes selector, such as `tier in (web,api)`.', type: string}
                    annotationSelector: {description: A Kubernetes selector on annotations., type: string}
                at: {description: 'A path, or a list of paths. The patch applies to each place found.', x-kubernetes-preserve-unknown-fields: true}
                options: *id013
                allow: *id009
                deny: *id010
                create: {description: 'A resource to create. With a `target`, one for each resource that it selects.', type: object,
                  x-kubernetes-preserve-unknown-fields: true}
          strict: {description: True turns warnings into errors. False keeps a likely typo a warning under any caller., type: boolean}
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
