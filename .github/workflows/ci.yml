name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  unit:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-python@v6
        with: {python-version: "3.11"}
      - run: scripts/test tests/unit

  test:
    needs: unit
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The tests start their own Docker and Podman, as root on Debian 12.
    container:
      image: python:3.11-bookworm
      options: --privileged --init
      volumes:
        - /tmp # the engines' overlay storage cannot lie on the container's own overlay
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - name: Trust the checkout, which belongs to the runner's user
        run: git config --global --add safe.directory '*'
      - run: .ci/run
