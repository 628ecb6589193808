#!/bin/bash
# Unpacks a package and, with no Go on PATH, builds and runs its examples by CMake, pkg-config and the wrappers.
# With a TOOLCHAIN it uses those compilers, and runs the programs in a root that has only that glibc.
# On x86-64, a package for AArch64 is tried with Debian's cross compilers, under QEMU's user mode.
# Usage: try.sh PACKAGE [TOOLCHAIN]
set -euo pipefail
programs=$(cd "$(dirname "$0")/../bindings_test/programs" && pwd)
package=$(realpath "$1")
toolchain=${2:+$(realpath "$2")}
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir unpacked
if [[ $package = *.deb ]]; then
  dpkg-deb --extract "$package" unpacked
  mv unpacked moved
  prefix=$work/moved/usr
else
  tar -C unpacked -xzf "$package"
  mv unpacked/* moved
  prefix=$work/moved
fi

IFS=: read -ra folders <<<"$PATH"
for i in "${!folders[@]}"; do
  if [ -e "${folders[i]}/go" ]; then
    mkdir "path$i"
    find "${folders[i]}/" -mindepth 1 -maxdepth 1 ! -name go -exec ln -st "path$i" {} +
    folders[i]=$work/path$i
  fi
done
PATH=$(IFS=: && echo "${folders[*]}")
unset LD_LIBRARY_PATH
export CC=gcc FC=gfortran XDG_CACHE_HOME=$work/cache PKG_CONFIG_PATH=$prefix/lib/pkgconfig

inside=() where="this machine's glibc"
if [ -n "$toolchain" ]; then
  CC=$toolchain/bin/x86_64-conda-linux-gnu-gcc FC=$toolchain/bin/x86_64-conda-linux-gnu-gfortran
  sysroot=$toolchain/x86_64-conda-linux-gnu/sysroot
  inside=(bwrap --ro-bind "$sysroot/lib64" /lib64 --ro-bind "$toolchain" "$toolchain" --bind "$work" "$work"
    --bind /proc /proc --ro-bind /sys /sys --dev /dev)
  if "${inside[@]}" /lib64/libc.so.6 >banner; then
    where="glibc $(sed -n '1s/.*version \(.*\)\.$/\1/p' banner)"
  else
    echo "Skipped: running on the toolchain's glibc, because bwrap may not make a root here." >&2
    inside=()
  fi
fi
emulator=() cross=()
if [[ $(basename "$package") =~ aarch64|arm64 && $(uname -m) != aarch64 ]]; then
  CC=aarch64-linux-gnu-gcc FC=aarch64-linux-gnu-gfortran
  emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
  cross=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64)
  where="AArch64, emulated"
fi
export RYK_CC=$CC RYK_FC=$FC

quietly() {
  "$@" >log 2>&1 && return
  cat log >&2
  echo "With $package, this failed: $*" >&2
  exit 1
}

# Each example checks its own result.
runs() {
  quietly timeout 300 "${inside[@]}" "${emulator[@]}" "$prefix/bin/rankyoke" run -n 3 "${emulator[@]}" "$work/$1" "${@:2}"
  grep -qx correct log && return
  cat log >&2
  echo "With $package, $1 did not say that it is correct." >&2
  exit 1
}

examples=$prefix/share/doc/rankyoke/examples
for language in c fortran; do
  quietly env CFLAGS=-foffload=disable FFLAGS=-foffload=disable cmake -S "$examples/$language" -B "$language" \
    -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON "${cross[@]}"
  quietly cmake --build "$language" --parallel 2
  for example in heat listener offload ordered pi queues ring share whereami; do runs "$language/$example"; done
done

read -ra flags < <(pkg-config --cflags --libs rankyoke)
quietly "$CC" "$examples/c/pi.c" "${flags[@]}" -lm -o pkg-config-c
quietly "$FC" "$examples/fortran/pi.f90" "${flags[@]}" -o pkg-config-fortran
quietly "${emulator[@]}" "$prefix/lib/rankyoke/mpi/bin/mpicc" "$examples/c/ring.c" -o mpicc
quietly "${emulator[@]}" "$prefix/lib/rankyoke/mpi/bin/mpifort" "$examples/fortran/ring.f90" -o mpifort
for program in pkg-config-c pkg-config-fortran mpicc mpifort; do runs "$program"; done

# An old compiler passes arrays in its own way, which the examples hardly show.
if [ -n "$toolchain" ]; then
  for source in module.f90 mpi/bindings.F90 mpi/legacy.f; do
    quietly "$prefix/lib/rankyoke/mpi/bin/mpifort" -DF08 "$programs/$source" -o bindings
    runs bindings "$work/file"
  done
fi
echo "$(basename "$package"): the examples are correct with gcc and gfortran $("$FC" -dumpfullversion), on $where"
