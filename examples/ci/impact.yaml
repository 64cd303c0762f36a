# For a library's .github/workflows/: tests each pull request, and says in a comment what it would do to the consumers.
name: library
on: pull_request
permissions:
  contents: read
  pull-requests: write
concurrency: library-${{ github.event.number }}
jobs:
  library:
    runs-on: self-hosted # with kustomize, patchset and gh on PATH, and git credentials that can read the consumers
    env:
      LIBRARY: https://git.example.com/platform/shared.git # as the consumers name it
      CONSUMERS: >-
        https://git.example.com/shop/deploy.git
        https://git.example.com/billing/deploy.git
    defaults:
      run:
        shell: bash
    steps:
    - uses: actions/checkout@v4
    - name: Test
      run: patchset test .
    - name: Compare every consumer
      run: |
        mkdir "$RUNNER_TEMP/consumers"
        cd "$RUNNER_TEMP/consumers"
        for url in $CONSUMERS; do
          git clone --quiet --depth 1 --recurse-submodules "$url" "$(basename "$(dirname "$url")")/$(basename "$url" .git)"
        done
        ln -s "$GITHUB_WORKSPACE" ../library
        # To release without comparing some consumer, add --exclude with its path in the report.
        status=0
        patchset impact . --override "$LIBRARY=../library" -o markdown > ../impact.md || status=$?
        echo "IMPACT_STATUS=$status" >> "$GITHUB_ENV"
    - name: Comment, and fail if a consumer breaks or was not compared
      env:
        GH_TOKEN: ${{ github.token }}
        PULL_REQUEST: ${{ github.event.number }}
        MARKER: <!-- patchset impact --override -->
      run: |
        # Other workflows comment under the same name, so this one knows its own comment by the marker.
        [ -s "$RUNNER_TEMP/impact.md" ] || echo "The consumers could not be compared." > "$RUNNER_TEMP/impact.md"
        { echo "$MARKER"; cat "$RUNNER_TEMP/impact.md"; } > "$RUNNER_TEMP/comment.md"
        issues="repos/$GITHUB_REPOSITORY/issues"
        own=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
          --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id' | tail -n 1)
        if [ -n "$own" ]; then
          gh api --silent --method PATCH "$issues/comments/$own" --field "body=@$RUNNER_TEMP/comment.md"
        else
          gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$RUNNER_TEMP/comment.md"
        fi
        [ "$IMPACT_STATUS" -le 1 ]
