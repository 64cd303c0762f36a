# A Helm 4 post-renderer that runs the patchset on PATH: helm plugin install THIS-DIRECTORY
apiVersion: v1
type: postrenderer/v1
name: patchset
version: 0.2.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: patchset
    args: [--allow-empty]
