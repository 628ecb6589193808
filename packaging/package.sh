#!/bin/bash
# Builds the tarball and the .deb in BUILD_FOLDER/package, for glibc 2.28 and later, and tries both.
# Usage: [TOOLCHAIN=FOLDER] package.sh BUILD_FOLDER
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?name the build folder}/package"
out=$(cd "$1/package" && pwd)

# What the oldest compiler makes, later ones can use: its modules, and archives that ask little of libgfortran.
glibc=2.28 gcc=8
wanted=("sysroot_linux-64=$glibc" "gcc_impl_linux-64=$gcc" "gfortran_impl_linux-64=$gcc")
toolchain=$(realpath -m "${TOOLCHAIN:-$out/toolchain-$gcc}")
tools=$toolchain/bin/x86_64-conda-linux-gnu

if [ "$(uname -m)" != x86_64 ]; then
  echo "The packages are for x86-64, and this is $(uname -m). Install from source: see docs/installing.md." >&2
  exit 1
fi
"$here/../.ci/need" cmake=cmake make=make gfortran=gfortran readelf=binutils dpkg-deb=dpkg pkg-config=pkg-config bwrap=bubblewrap
if [ -z "${TOOLCHAIN:-}" ] && [ ! -x "$tools-gfortran" ] && command -v micromamba >/dev/null; then
  echo "Installing gcc $gcc and glibc $glibc from conda-forge in $toolchain"
  micromamba create --quiet --yes --prefix "$toolchain" --override-channels -c conda-forge "${wanted[@]}"
fi
if [ ! -x "$tools-gfortran" ]; then
  cat >&2 <<END
The packages are built with conda-forge's gcc $gcc and glibc $glibc, which are not in $toolchain.
Either put micromamba (one file, from the Mamba project) on PATH and leave TOOLCHAIN unset, or use conda or mamba:
  conda create --prefix FOLDER --override-channels -c conda-forge ${wanted[*]}
  make package TOOLCHAIN=FOLDER
END
  exit 1
fi

build=$out/build-$(echo "$toolchain" | cksum | cut -d' ' -f1)
mkdir -p "$build"
ln -sfn "$tools-gcc" "$build/gcc"
"$tools-gcc" -dumpspecs >"$build/specs"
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
ls "$out"/rankyoke*.{tar.gz,deb}
