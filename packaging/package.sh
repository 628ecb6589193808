#!/bin/bash
# Builds a tarball and a .deb for x86-64 and for AArch64 in BUILD_FOLDER/package, for glibc 2.28 and later, and tries each.
# Usage: [TOOLCHAIN=FOLDER] package.sh BUILD_FOLDER
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?name the build folder}/package"
out=$(cd "$1/package" && pwd)

# What the oldest compiler makes, later ones can use: its modules, and archives that ask little of libgfortran.
glibc=2.28
gcc=8
wanted=("sysroot_linux-64=$glibc" "sysroot_linux-aarch64=$glibc" "gcc_impl_linux-64=$gcc" "gfortran_impl_linux-64=$gcc")
toolchain=$(realpath -m "${TOOLCHAIN:-$out/toolchain-$gcc}")
tools=$toolchain/bin/x86_64-conda-linux-gnu
arm_sysroot=$toolchain/aarch64-conda-linux-gnu/sysroot
is_installed() { [ -x "$tools-gfortran" ] && [ -d "$arm_sysroot" ]; }

if [ "$(uname -m)" != x86_64 ]; then
  echo "The packages are made on x86-64, and this is $(uname -m). Install from source: see docs/installing.md." >&2
  exit 1
fi
if [ -z "${TOOLCHAIN:-}" ] && ! is_installed && command -v micromamba >/dev/null; then
  echo "Installing gcc $gcc and glibc $glibc from conda-forge in $toolchain"
  micromamba create --quiet --yes --prefix "$toolchain" --override-channels -c conda-forge "${wanted[@]}"
fi
if ! is_installed; then
  cat >&2 <<END
The packages are built with conda-forge's gcc $gcc and glibc $glibc, which are not in $toolchain.
Either put micromamba (one file, from the Mamba project) on PATH and leave TOOLCHAIN unset, or use conda or mamba:
  conda create --prefix FOLDER --override-channels -c conda-forge ${wanted[*]}
  make package TOOLCHAIN=FOLDER
END
  exit 1
fi

"$here/../.ci/need" cmake=cmake make=make gfortran=gfortran readelf=binutils dpkg-deb=dpkg pkg-config=pkg-config bwrap=bubblewrap
build=$out/build-$(echo "$toolchain" | cksum | cut -d' ' -f1)
mkdir -p "$build"
ln -sfn "$tools-gcc" "$build/gcc"
# The installed specs would add a run path into the toolchain.
"$tools-gcc" -dumpspecs >"$build/specs"
echo "-specs=$build/specs" >"$build/flags"
cp "$here/cc.sh" "$build/cc"

unset CFLAGS FFLAGS LDFLAGS CPATH C_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH
rm -rf "$out/tree" "$out"/rankyoke*.{tar.gz,deb}
cmake -S "$here/.." -B "$build" -DCMAKE_C_COMPILER="$build/cc" -DCMAKE_Fortran_COMPILER="$tools-gfortran" >/dev/null
GOAMD64=v1 cmake --build "$build" --parallel "$(nproc)"
cmake --install "$build" --prefix "$out/tree" >/dev/null

"$here/check-glibc.sh" "$out/tree" "$glibc"
# An archive's references have no versions, so the old libraries must resolve them all.
"$tools-gfortran" -shared -o "$build/archives.so" -Wl,--no-undefined,--whole-archive \
  "$out"/tree/lib/*.a "$out"/tree/lib/rankyoke/mpi/lib/*.a -Wl,--no-whole-archive "$out/tree/lib/librankyoke.so"

"$here/assemble.sh" "$out/tree" "$out"
for package in "$out"/rankyoke*.{tar.gz,deb}; do
  "$here/try.sh" "$package" "$toolchain"
  "$here/try.sh" "$package"
done

"$here/cross.sh" "$build-aarch64" "$out/tree-aarch64" "$arm_sysroot"
"$here/check-glibc.sh" "$out/tree-aarch64" "$glibc"
"$here/assemble.sh" "$out/tree-aarch64" "$out"
for package in "$out"/rankyoke*{aarch64.tar.gz,arm64.deb}; do
  "$here/try.sh" "$package"
done
ls "$out"/rankyoke*.{tar.gz,deb}
