name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    container: debian:trixie # scripts/test_drivers.sh takes Mesa from the machine's Debian mirror
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y ca-certificates curl git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run

  # Hosted runners differ from job to job, so both builds are measured in this one.
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - name: Check out the pull request, merged into its base
        uses: actions/checkout@v5
        with:
          path: new
          fetch-depth: 2
          persist-credentials: false
      - name: Check out that base
        run: git -C new worktree add --detach ../base HEAD^1
      - name: Build both, each with its own libraries
        run: |
          base/scripts/run.sh devices
          new/scripts/run.sh devices
      - name: Compare
        run: >
          new/.github/gate.sh new/build/bin/ffnbench compare
          --paired base/build/bin/ffnbench new/build/bin/ffnbench ci --time-limit 600 -o results
      - name: Keep the measurements
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: results
          if-no-files-found: ignore
