# Drafts a release for a tag vVERSION: a tarball, a .deb and both images, for Linux on amd64 and arm64, and a
# tarball for macOS on Apple silicon.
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
  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    # The tests do not cover macOS, so a failure here does not hold back the release for Linux.
    continue-on-error: true
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    # vcpkg builds static libraries, so the program needs only those of macOS.
    - name: Build the libraries
      run: |
        git clone --depth 1 --branch 2025.06.13 https://github.com/microsoft/vcpkg "$RUNNER_TEMP/vcpkg"
        cd "$RUNNER_TEMP/vcpkg"
        echo 'set(VCPKG_OSX_DEPLOYMENT_TARGET 13.3)' >> triplets/arm64-osx.cmake
        ./bootstrap-vcpkg.sh -disableMetrics
        ./vcpkg install --triplet arm64-osx cli11 dtl fmt libyaml nlohmann-json re2 utfcpp xxhash yaml-cpp
    - name: Build
      run: |
        cmake -B build -DPATCHSET_TESTS=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_OSX_DEPLOYMENT_TARGET=13.3 \
          -DCMAKE_TOOLCHAIN_FILE="$RUNNER_TEMP/vcpkg/scripts/buildsystems/vcpkg.cmake"
        cmake --build build --parallel 3
    - name: Try the program, and pack it
      shell: bash
      run: |
        brew install kustomize
        test "$(build/patchset --version)" = "patchset ${GITHUB_REF_NAME#v}"
        build/patchset -p examples/basic/patches.yaml < examples/basic/resources.yaml | cmp - examples/basic/expected.yaml
        build/patchset -k examples/kustomize-exec | grep 'replicas: 3'
        build/patchset check examples/flux
        cpack --config build/CPackConfig.cmake -G TGZ -B build/packages
    - uses: actions/upload-artifact@v4
      with:
        name: macos
        path: build/packages/*.tar.gz
        if-no-files-found: error
  release:
    needs: [build, macos]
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
