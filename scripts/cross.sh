#!/usr/bin/env bash
# Runs the tests, with their golden hashes, on other CPUs and systems.
# usage: scripts/cross.sh [--short] [TARGET...]
# With --short, it runs only the short tests of the packages that have golden files.
# A target that this machine cannot run is a visible skip, or a failure if CI is set.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0
cache=$PWD/.cache/cross
library=(./sim/... ./replay/... ./blackbox ./examples/hello ./examples/hello-fp32
  ./internal/games ./internal/base/fnv1a ./internal/history/hashstream ./internal/check/parsefuzz)
tools=(. ./detcheck ./examples/desync)
if [ "${1:-}" = --short ]; then
  shift
  library=(-short ./sim ./replay ./blackbox ./internal/games)
  tools=()
fi
skipped=()

# needs DESCRIPTION COMMAND... succeeds if the command does.
needs() {
  local what=$1
  shift
  "$@" >/dev/null 2>&1 && return
  if [ -n "${CI:-}" ]; then
    echo "cross: $target needs $what" >&2
    exit 1
  fi
  echo "SKIPPED: $target needs $what"
  skipped+=("$target")
  return 1
}

is_x86_linux() { [ "$(go env GOHOSTOS)/$(go env GOHOSTARCH)" = linux/amd64 ]; }
has_v3() { is_x86_linux && grep -qw avx2 /proc/cpuinfo && grep -qw fma /proc/cpuinfo; }
has_wine() { command -v wine && command -v x86_64-w64-mingw32-ld; }

# emulated GOARCH QEMU also checks arena against the native build, tick by tick.
emulated() {
  needs "$2 (Debian: qemu-user)" command -v "$2" || return 0
  LAIGE_EMULATED=1 GOARCH=$1 go test -exec "$2" "${library[@]}"
  go build -o "$cache/native/" ./cmd/laige-{run,replay,detcheck}
  GOARCH=$1 go build -o "$cache/$1/" ./cmd/laige-replay
  "$cache/native/laige-run" --ticks 3600 --replay "$cache/arena.lgrp"
  "$cache/native/laige-detcheck" --run-a="$cache/native/laige-replay" --run-b="$cache/$1/laige-replay" \
    --exec-b="$2" --explain -- --log "$cache/arena.lgrp"
}

# Wine 8 lacks two things that Go's runtime and tests use.
prepare_wine() {
  export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe=d'
  [ -d "$WINEPREFIX/drive_c" ] || wineboot --init >"$cache/wineboot.log" 2>&1

  # ProcessPrng: a DLL that forwards it to RtlGenRandom.
  local dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  if [ ! -f "$dll" ]; then
    printf '%s\n' 'LIBRARY bcryptprimitives.dll' EXPORTS 'ProcessPrng = advapi32.SystemFunction036' >"$cache/prng.def"
    x86_64-w64-mingw32-ld --shared --entry 0 --output "$dll" "$cache/prng.def"
  fi

  # The delete call behind os.RemoveAll: Go has a test switch for the older one.
  echo 'package windows; func init() { TestDeleteatFallback = true }' >"$cache/delete.go.txt"
  echo "{\"Replace\": {\"$(go env GOROOT)/src/internal/syscall/windows/wine.go\": \"$cache/delete.go.txt\"}}" >"$cache/overlay.json"
}

# Linux may put Wine's heap at random on an address that Windows programs need, and about one
# process in 8,000 then cannot start. Some containers do not allow turning that off.
without_random_addresses() {
  if setarch -R true 2>/dev/null; then
    setarch -R "$@"
  else
    "$@"
  fi
}

run_target() {
  case $target in
  amd64v3) ! needs "Linux on amd64 with AVX2 and FMA" has_v3 || GOAMD64=v3 go test "${library[@]}" ;;
  386) ! needs "Linux on amd64" is_x86_linux || { GOARCH=386 go test "${library[@]}" && GOARCH=386 go test -short ./internal/track; } ;;
  arm64) emulated arm64 qemu-aarch64 ;;
  s390x) emulated s390x qemu-s390x ;;
  wasm)
    needs Node.js command -v node || return 0
    # A wasm program has only a few kilobytes for its environment.
    GOOS=js GOARCH=wasm go test -exec "env -i LAIGE_EMULATED=1 'PATH=$(dirname "$(command -v node)"):/usr/bin:/bin' '$(go env GOROOT)/lib/wasm/go_js_wasm_exec'" "${library[@]}"
    ;;
  windows)
    needs "Wine (Debian: wine wine64 binutils-mingw-w64-x86-64)" has_wine || return 0
    prepare_wine
    # The header's tests mostly wait for Wine to start, so they run beside the others.
    LAIGE_WINE=1 without_random_addresses go test -count=1 -run 'Box|Macro|Cells|EveryBuild' ./c &
    # Wine takes the encoding of file names from the locale.
    LC_ALL=C.UTF-8 GOOS=windows GOARCH=amd64 without_random_addresses go test -overlay "$cache/overlay.json" -exec wine \
      "${library[@]}" "${tools[@]}"
    wait $!
    ;;
  darwin)
    # These have all the code that depends on the system. Nobody debugs them, and
    # they compile a fifth faster without debug information.
    GOOS=darwin GOARCH=arm64 go build -gcflags=all=-dwarf=false -o "$cache/darwin/" ./cmd/laige-{run,replay,detcheck,fuzz}
    echo "built for macOS, not run"
    ;;
  *)
    echo "cross: unknown target $target" >&2
    exit 2
    ;;
  esac
}

mkdir -p "$cache"
[ $# -gt 0 ] || set -- amd64v3 386 arm64 s390x wasm windows darwin
for target; do
  echo "== $target"
  run_target
done
echo "cross: done; skipped: ${skipped[*]:-none}"
