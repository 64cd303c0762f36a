# For a consumer's .github/workflows/: proposes its libraries' newest compatible versions, with their effect on builds.
#
# A PatchSet that the new version would break stays as it is. The others are proposed, and then the job fails.
#
# Turn on "Allow GitHub Actions to create and approve pull requests", under Settings > Actions > General.
name: update
on:
  schedule:
  - cron: "17 5 * * 1"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
jobs:
  update:
    runs-on: self-hosted # with kustomize, patchset, yq and gh on PATH
    env:
      KUSTOMIZATIONS: app # those that you deploy, separated by spaces
      BRANCH: patchset-update
      GH_TOKEN: ${{ github.token }}
    defaults:
      run:
        shell: bash
    steps:
    - uses: actions/checkout@v4
    - name: Update, and build before and after
      run: |
        build() {
          for each in $KUSTOMIZATIONS; do patchset -k "$each" | yq 'select(.kind != "Secret")'; done
        }
        build > "$RUNNER_TEMP/before"
        patchset update --latest | tee "$RUNNER_TEMP/report" || touch "$RUNNER_TEMP/failed"
        build > "$RUNNER_TEMP/after"
    - name: Open a pull request
      run: |
        if git diff --quiet; then exit; fi
        (
          cd "$RUNNER_TEMP"
          # The indent, and the tab of -T, keep a library's text from being read as Markdown.
          diff -uT --label before --label after before after > changes || test $? = 1
          head -c 15000 report | sed 's/^/    /'
          printf '\n\nWhat changes in the builds, Secrets aside:\n\n```diff\n%s\n```\n' "$(head -c 40000 changes)"
        ) > "$RUNNER_TEMP/body"
        git -c user.name=patchset -c user.email=patchset@users.noreply.github.com commit -qam "Update libraries"
        git push --force origin "HEAD:refs/heads/$BRANCH"
        if [ "$(gh pr list --head "$BRANCH" --json number --jq length)" = 0 ]; then
          gh pr create --head "$BRANCH" --title "Update libraries" --body-file "$RUNNER_TEMP/body"
        else
          gh pr edit "$BRANCH" --body-file "$RUNNER_TEMP/body"
        fi
    - name: Fail if anything could not be updated
      run: test ! -e "$RUNNER_TEMP/failed"
