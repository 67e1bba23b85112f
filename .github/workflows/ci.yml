name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    name: Checks on Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - python: "3.10"
            requirements: --constraint .ci/oldest.txt
          - python: "3.11"
          - python: "3.15"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2 # .ci/run takes en_core_web_sm from conda-forge.
      - run: .ci/run ${{ matrix.requirements }}

  wheels:
    name: Wheels on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install "cibuildwheel>=4.3,<5"
      # pyproject.toml lists the wheels and their tests. A change is tried with one Python.
      - if: github.ref_type != 'tag' && github.event_name != 'workflow_dispatch'
        run: echo "CIBW_BUILD=cp313-*" >> "$GITHUB_ENV"
        shell: bash
      - run: python -m cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v7
        with:
          name: wheels-${{ matrix.os }}
          path: dist/*.whl
          if-no-files-found: error

  sources:
    name: The sdist, and the pipelines' wheels
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: |
          pipx run build --sdist --outdir dist
          for pipeline in pipelines/*/; do
            pipx run build --wheel --outdir dist "$pipeline"
          done
      - uses: actions/upload-artifact@v7
        with:
          name: sdist-and-pipelines
          path: dist/*
          if-no-files-found: error
