name: Newest harnesses

on:
  schedule:
    - cron: 17 5 * * *
  workflow_dispatch:

permissions:
  contents: read

jobs:
  journeys:
    runs-on: ubuntu-24.04
    container: { image: "node:20-bookworm", options: --privileged --init }
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: .ci/run npm run compat:latest
