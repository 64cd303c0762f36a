# For a GitOps repository's .github/workflows/: checks what a pull request touches, and says in a comment what it
# changes in the builds. It needs no PatchSet.
name: builds
on: pull_request
permissions:
  contents: read
  pull-requests: write
concurrency: builds-${{ github.event.number }}
jobs:
  builds:
    runs-on: self-hosted # with kustomize, patchset and gh on PATH
    defaults:
      run:
        shell: bash
    steps:
    # This checks out the merge of the pull request, whose first parent is the branch that it goes into.
    - uses: actions/checkout@v4
      with:
        fetch-depth: 2
    - name: Check
      run: patchset check --since HEAD^ --diagnostics github
    - name: Compare the builds
      if: ${{ !cancelled() }}
      run: |
        status=0
        patchset impact --base HEAD^ -o markdown --diagnostics github > "$RUNNER_TEMP/impact.md" || status=$?
        cat "$RUNNER_TEMP/impact.md" >> "$GITHUB_STEP_SUMMARY"
        [ "$status" -le 1 ]
    - name: Comment
      # A fork's token cannot write, so its report is only in the job's summary.
      if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
      env:
        GH_TOKEN: ${{ github.token }}
        PULL_REQUEST: ${{ github.event.number }}
        MARKER: <!-- patchset impact --base -->
      run: |
        # Other workflows comment under the same name, so this one knows its own comment by the marker.
        [ -s "$RUNNER_TEMP/impact.md" ] || echo "The builds could not be compared." > "$RUNNER_TEMP/impact.md"
        { echo "$MARKER"; cat "$RUNNER_TEMP/impact.md"; } > "$RUNNER_TEMP/comment.md"
        issues="repos/$GITHUB_REPOSITORY/issues"
        own=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
          --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id' | tail -n 1)
        if [ -n "$own" ]; then
          gh api --silent --method PATCH "$issues/comments/$own" --field "body=@$RUNNER_TEMP/comment.md"
        else
          gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$RUNNER_TEMP/comment.md"
        fi
