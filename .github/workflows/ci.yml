name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    # Debian, because Ubuntu has Chromium only as a snap. Privileged, because a test run makes namespaces.
    container: { image: "node:20-bookworm", options: --privileged --init }
    timeout-minutes: 45
    steps: &checks
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps: *checks
