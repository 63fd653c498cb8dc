name: kind

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  e2e:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      # The suite fetches kubectl, Helm and the like with it.
      - uses: mamba-org/setup-micromamba@v2
      # The suite creates and deletes its own cluster, on the runner's Docker.
      - uses: helm/kind-action@v1
        with:
          install_only: true
      - run: sudo apt-get update && .ci/promtool >> "$GITHUB_PATH"
      - run: make test-kind
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: e2e-kind
          path: target/e2e-kind
