#!/bin/bash
# Fails if an installation needs a later glibc than VERSION, or looks for libraries on the machine that built it.
# Usage: check-glibc.sh PREFIX [VERSION]   With no VERSION, prints the one that it needs.
set -euo pipefail
mapfile -t binaries < <(find "$1/bin" "$1/lib" -type f \( -name rankyoke -o -name '*.so*' \))
needed=$(readelf --version-info --wide "${binaries[@]}" |
  sed -n 's/.*Name: GLIBC_\([0-9][0-9.]*\).*/\1/p' | sort -V | tail -1)
if [ $# = 1 ]; then
  echo "$needed"
elif ! printf '%s\n' "$needed" "$2" | sort -V --check=quiet; then
  echo "$1 needs glibc $needed, which is later than $2, for:" >&2
  readelf --dyn-syms --wide "${binaries[@]}" | grep -o "[^ ]*@GLIBC_$needed" | sort -u >&2
  exit 1
elif readelf --dynamic "${binaries[@]}" | grep -E '(RPATH|RUNPATH).*(\[|:)/' >&2; then
  echo "$1 has an absolute run path." >&2
  exit 1
fi
