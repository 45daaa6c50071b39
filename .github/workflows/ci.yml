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
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: .ci/run
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: figures-${{ matrix.python }}
          path: |
            out/quick/*/*.png
            out/quick/*/*.pdf
            out/quick/*/*.md

  other-systems:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
          cache: pip
      - run: python -m pip install --editable '.[dev]'
      - run: python -m pytest -q -n auto --dist loadfile

  oldest-dependencies:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install uv
      - run: uv venv && uv pip install --resolution lowest-direct --editable '.[dev]'
      - run: .venv/bin/pytest -q -n auto --dist loadfile
