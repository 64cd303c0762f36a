# Drafts a release for a tag vVERSION: a tarball, a .deb and both images, for amd64 and arm64.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
        - {arch: amd64, runner: ubuntu-24.04}
        - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      ARCH: ${{ matrix.arch }}
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - name: Build the images
      run: |
        version=${GITHUB_REF_NAME#v}
        echo "VERSION=$version" >> "$GITHUB_ENV"
        scripts/image --tag "patchset:$version"
    - name: Check that the tag is the program's version
      run: test "$(docker run --rm "patchset:$VERSION" --version)" = "patchset $VERSION"
    - name: Test and pack the build that the images hold
      run: |
        mkdir "$RUNNER_TEMP/dist"
        docker run --rm --init -v "$RUNNER_TEMP/dist:/dist" "patchset:$VERSION-build" sh -ec '
          scripts/test
          cpack --config build/CPackConfig.cmake -B build/packages
          cp build/packages/*.tar.gz build/packages/*.deb /dist'
        docker save "patchset:$VERSION" "patchset:$VERSION-minimal" -o "$RUNNER_TEMP/dist/patchset-$VERSION-images-$ARCH.tar"
        gzip "$RUNNER_TEMP/dist/patchset-$VERSION-images-$ARCH.tar"
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.arch }}
        path: ${{ runner.temp }}/dist
        if-no-files-found: error
  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v4
      with:
        merge-multiple: true
    - name: Draft the release
      env:
        GH_TOKEN: ${{ github.token }}
        GH_REPO: ${{ github.repository }}
      run: |
        sha256sum patchset* > SHA256SUMS
        gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes patchset* SHA256SUMS
