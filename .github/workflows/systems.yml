# Reading files, indexing and answering on each desktop system. `.ci/run` has the whole suite.
name: systems
on: [push, pull_request]
permissions:
  contents: read
jobs:
  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --constraint constraints.txt --editable ".[ja,dev]"
      - run: python -m pytest -m "not slow" tests/platform/documents tests/platform/core/test_files.py
      - run: python -m zoomqa index examples/zstd.md data/manuals/files/bzip2-manual.pdf --to runs/index
      - run: python -m zoomqa ask "How fast does lz4 1.9.3 decompress?" --index runs/index --reader fast
