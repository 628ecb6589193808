#!/bin/bash
# Builds Rankyoke for AArch64 with Debian's cross compilers, and installs it. QEMU runs what the build has to run.
# With a SYSROOT, the C code is built for that C library in place of Debian's.
# Usage: cross.sh BUILD_FOLDER PREFIX [SYSROOT]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$(realpath -m "$1")
prefix=$2
sysroot=${3:-}
target=aarch64-linux-gnu

"$here/../.ci/need" cmake=cmake make=make qemu-aarch64=qemu-user $target-gfortran=gfortran-$target \
  /usr/$target/include/stdio.h=libc6-dev-arm64-cross

# cc.sh reads these two files.
mkdir -p "$build"
ln -sfn "$(command -v $target-gcc)" "$build/gcc"
: >"$build/flags"
if [ -n "$sysroot" ]; then
  # Debian's compiler looks in its own C library first, whatever --sysroot says.
  printf '%s\n' --sysroot="$sysroot" -nostdinc -isystem "$($target-gcc -print-file-name=include)" \
    -isystem "$sysroot/usr/include" -B"$sysroot/usr/lib64" -L"$sysroot/usr/lib64" -L"$sysroot/lib64" \
    -Wl,-rpath-link,"$sysroot/lib64" >"$build/flags"
fi
cp "$here/cc.sh" "$build/cc"

cmake -S "$here/.." -B "$build" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER="$build/cc" -DCMAKE_Fortran_COMPILER=$target-gfortran \
  -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-L;${sysroot:-/usr/$target}" >/dev/null
GOARM64=v8.0 cmake --build "$build" --parallel "$(nproc)"
rm -rf "$prefix"
cmake --install "$build" --prefix "$prefix" >/dev/null
