# For .github/workflows/: fails a pull request whose rendered/ is out of date, with messages on the patches' lines.
name: render
on: pull_request
permissions:
  contents: read
jobs:
  render:
    runs-on: self-hosted # with kustomize and patchset on PATH
    steps:
    - uses: actions/checkout@v4
    - run: ./render --diagnostics github
    - run: git add rendered && git diff --cached --exit-code
