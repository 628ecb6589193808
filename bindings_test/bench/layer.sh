#!/bin/bash
# Prints what each ABI's layer adds to a call. It needs one idle core.
# Usage: layer.sh PREFIX FOLDER, where FOLDER is for the programs.
set -euo pipefail
prefix=$(realpath "$1") folder=$2
mkdir -p "$folder"
for peer in mpich openmpi; do
  program=$folder/layer-$peer
  "mpicc.$peer" -O2 -I"$prefix/include" -c "$(dirname "$0")/layer.c" -o "$program.o"
  "mpifort.$peer" "$program.o" -o "$program" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lrankyoke
  printf '\nBuilt with %s\n\n' "$peer"
  "$prefix/bin/rankyoke" run -n 1 "$program"
done
