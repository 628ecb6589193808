#!/bin/bash
# Cross-builds Rankyoke for AArch64, and runs the examples and the engine's contract under QEMU's user mode.
# Emulation keeps this machine's order of loads and stores, so it cannot find a missing fence.
# Usage: aarch64.sh BUILD_FOLDER
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)
out=$(realpath -m "${1:?name the build folder}/aarch64")

"$top/.ci/need" readelf=binutils dpkg-deb=dpkg pkg-config=pkg-config
"$top/packaging/cross.sh" "$out/build" "$out/tree"
"$top/packaging/assemble.sh" "$out/tree" "$out"
"$top/packaging/try.sh" "$out"/rankyoke-*-linux-aarch64.tar.gz

cd "$top"
export GOARCH=arm64 CGO_ENABLED=1 CC=$out/build/cc
go test -tags cu,netgo -trimpath -vet=off -count=1 -p 1 -timeout 30m -exec "qemu-aarch64 -L /usr/aarch64-linux-gnu" \
  ./core/engine/local/... ./core/data/...
