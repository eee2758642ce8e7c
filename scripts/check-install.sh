#!/usr/bin/env bash
# Checks that make install in a clone from a git URL, and the archives of make dist, give
# tools that work from any folder. It needs Linux, and sees only what is committed.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git clone -q "file://$checkout" "$scratch/clone"
GOBIN=$scratch/installed make -C "$scratch/clone" install demo VERSION=check
go run ./internal/dev/dist check "$scratch/dist" "linux/$(go env GOHOSTARCH)" windows/amd64
cd "$scratch/dist"
sha256sum --check SHA256SUMS
unpacked=laige-check-linux-$(go env GOHOSTARCH)
tar -xzf "$unpacked.tar.gz" -C "$scratch"

for tools in "$scratch/installed" "$scratch/$unpacked"; do
  cd "$(mktemp -d -p "$scratch")"
  "$tools/laige-fuzz" --version | grep '^laige-fuzz check '
  "$tools/laige-run" --replay a.lgrp --hashes a.hashes
  "$tools/laige-replay" --log a.lgrp --expect a.hashes >b.hashes
  "$tools/laige-detcheck" --compare a.hashes b.hashes
  "$tools/laige-vet" --version | grep '^laige-vet check '
  { "$tools/laige-why" "$scratch/clone/player.lgbox" "$scratch/clone/examples/duel" || true; } | grep 'playGroan(t.Rand'
  (cd "$checkout" && go vet -vettool="$tools/laige-vet" ./examples/hello)
done
cmake -S "$scratch/$unpacked" -B "$scratch/cmake" >/dev/null
cmake --install "$scratch/cmake" --prefix "$scratch/prefix" | grep laige.hpp
