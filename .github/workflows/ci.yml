name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: figures-${{ matrix.python }}
          path: |
            out/quick/*/*.png
            out/quick/*/*.pdf
            out/quick/*/*.md

  oldest-dependencies:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install uv
      - run: uv venv && uv pip install --resolution lowest-direct --editable '.[dev]'
      - run: .venv/bin/pytest -q
