#!/usr/bin/env bash
# Builds the NuGet package in dist/, with a native library for each platform whose compiler
# is installed. Then it runs the binding's tests on .NET, against that package.
set -euo pipefail
cd "$(dirname "$0")/.."
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
# NuGet never looks again at a version that it has cached.
export NUGET_PACKAGES=$PWD/.cache/dotnet/packages
rm -rf .cache/dotnet .cache/runtimes dist/Laige.*.nupkg
mkdir -p dist

native() {
  local platform=$1 compiler=$2 library=$3
  if ! command -v "$compiler" >/dev/null; then
    echo "SKIPPED: the library for $platform needs $compiler"
    return
  fi
  mkdir -p ".cache/runtimes/$platform/native"
  "$compiler" -O2 -s -shared -fPIC -fvisibility=hidden -DLAIGE_LIBRARY -x c include/laige.h -o ".cache/runtimes/$platform/native/$library"
}
native linux-x64 x86_64-linux-gnu-gcc liblaige.so
native linux-arm64 aarch64-linux-gnu-gcc liblaige.so
native win-x64 x86_64-w64-mingw32-gcc laige.dll

offline=(--source "$PWD/dist" --configuration Release --disable-build-servers --verbosity quiet)
dotnet pack csharp/Laige.csproj "${offline[@]}" --output dist -p:Version="${1:-0.0.0-devel}"
dotnet build csharp/test "${offline[@]}" --output .cache/dotnet/tests
dotnet .cache/dotnet/tests/Tests.dll
