name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - run: make lint
      - run: make test
      - run: make sweep

  # The kind workflow runs the last part of `make test-all`.
  e2e:
    strategy:
      fail-fast: false
      matrix:
        goal: [test-e2e, faults]
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      # The e2e suite fetches its control plane with it.
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && .ci/promtool >> "$GITHUB_PATH"
      - run: make ${{ matrix.goal }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.goal }}
          path: target/e2e

  packaging:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          # cargo cannot install from a shallow clone.
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - uses: mamba-org/setup-micromamba@v2
      # The tests enter other roots through a user namespace, which Ubuntu restricts.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/release

  targets:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/targets
      - run: sudo --preserve-env env "PATH=$PATH" .ci/emulate arm64

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: macos-15, tests: --bins --tests }
          # The CLI tests assume a Unix environment.
          - { runner: windows-2025, tests: --bins }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      # The generated pages are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked ${{ matrix.tests }}
