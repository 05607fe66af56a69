# The build step of release.yml: `cargo xtask release` for each target in cargo-dist's plan.
name: Build

on:
  workflow_call:
    inputs:
      plan:
        description: The output of `dist plan`.
        required: true
        type: string
    secrets:
      RELEASE_SIGNING_KEY:
        description: An Ed25519 private key in PEM form. Without one, the provenance is unsigned.
        required: false

permissions:
  contents: read

jobs:
  build:
    name: Build ${{ matrix.targets[0] }} twice
    strategy:
      matrix: ${{ fromJson(inputs.plan).ci.github.artifacts_matrix }}
    runs-on: ${{ matrix.runner }}
    # dist-workspace.toml pins the image by its digest.
    container: ${{ matrix.container && matrix.container.image || null }} # zizmor: ignore[unpinned-images]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - name: Refuse installers that would download from another repository
        if: format('/{0}/{1}', fromJson(inputs.plan).releases[0].hosting.github.owner, fromJson(inputs.plan).releases[0].hosting.github.repo) != format('/{0}', github.repository)
        shell: bash
        run: |
          echo "::error::Set repository in crates/voicemd/Cargo.toml to this repository."
          exit 1
      - shell: bash
        env:
          TARGET: ${{ matrix.targets[0] }}
          RELEASE_SIGNING_KEY: ${{ secrets.RELEASE_SIGNING_KEY }}
        run: |
          # In a container the checkout belongs to another user.
          git config --global --add safe.directory "$PWD"
          rustup toolchain install
          rustup target add "$TARGET"
          release/build.sh "$TARGET"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: artifacts-${{ matrix.targets[0] }}
          path: release/dist/
          if-no-files-found: error
