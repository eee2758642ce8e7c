# A nightly sweep of a game, split over eight jobs. The game's module must
# hold Laige, as a submodule or in vendor/.
name: fuzz

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sweep:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3, 4, 5, 6, 7]
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
      - run: go build -o mygame .
      # All shards share the seed, which is new each night.
      - run: ./mygame fuzz --runs 40000 --seed ${{ github.run_id }} --shard ${{ matrix.shard }}/${{ strategy.job-total }}
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: failure-${{ matrix.shard }}
          path: fuzz-failures
