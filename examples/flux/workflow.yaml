# For .github/workflows/: fails a pull request in which a compiled file is out of date, and shows the diff.
name: compiled
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: self-hosted # with kustomize and patchset on PATH
    steps:
    - uses: actions/checkout@v4
    - run: patchset compile --check --diagnostics github -- --load-restrictor LoadRestrictionsNone
