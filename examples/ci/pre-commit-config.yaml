# For a repository's .pre-commit-config.yaml. It needs patchset and kustomize on PATH.
repos:
- repo: local
  hooks:
  # A build may read a file of any name, and a deleted file can break it, so both hooks always run.
  - id: patchset-check
    name: patchset check
    entry: patchset check --since HEAD
    language: system
    always_run: true
    pass_filenames: false
  - id: patchset-compile
    name: patchset compile --check
    entry: patchset compile --check
    language: system
    always_run: true
    pass_filenames: false
