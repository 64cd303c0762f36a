apiVersion: patchset.dev/v1
kind: Fragment
metadata:
  name: restricted
description: >-
  Gives every container the security context that the restricted Pod Security profile demands. What a workload
  asked for beyond that stays, for admission to refuse: host namespaces, host paths, added capabilities, user 0.
parameters:
  runAsUser:
    description: For containers that name no user, and whose image runs as root or names its user by a word.
    type: integer
    minimum: 1
    default: null
  except:
    description: The containers to leave as they are, by a name in which * is any text, such as istio-*.
    type: string
    default: null
patches:
- at: {$join: [$containers/name!=, {$param: except}]}
  options:
    lists: {/securityContext/capabilities/drop: append}
  patch:
    securityContext:
      allowPrivilegeEscalation: false
      privileged: null
      runAsNonRoot: true
      capabilities:
        drop: [ALL]
# A profile or user of the pod's own would be hidden by one on the container.
- at: {$join: [$containers/name!=, {$param: except}, /securityContext]}
  options:
    unlessSet: [/seccompProfile, $pod/spec/securityContext/seccompProfile]
  patch:
    seccompProfile:
      type: RuntimeDefault
- at: {$join: [$containers/name!=, {$param: except}, /securityContext]}
  options:
    unlessSet: [/runAsUser, $pod/spec/securityContext/runAsUser]
  patch:
    runAsUser: {$param: runAsUser}
- at:
  - {$join: [$containers/name!=, {$param: except}, /securityContext/seccompProfile]}
  - $pod/spec/securityContext/seccompProfile
  patch:
    type: {$replace: {pattern: ^Unconfined$, with: RuntimeDefault}}
