name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
      - run: go test ./...
      - name: Hash a minute of arena
        run: go run ./cmd/laige-run --ticks 3600 --hashes ${{ matrix.os }}.hashes
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: ${{ matrix.os }}.hashes
          if-no-files-found: error

  same-hashes:
    needs: test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: make build
      - run: bin/laige-detcheck --compare ubuntu-latest.hashes macos-latest.hashes
      - run: bin/laige-detcheck --compare ubuntu-latest.hashes windows-latest.hashes

  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
      - run: make lint extra
