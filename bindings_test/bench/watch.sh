#!/bin/bash
# Times the watcher on Debian's two MPIs, and the merging of a large survey. Usage: watch.sh PREFIX
set -euo pipefail
prefix=$1
here=$(dirname "$0")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
for peer in openmpi mpich; do
  printf '\nOn %s:\n' "$peer"
  "mpicc.$peer" -O2 "$here/watch.c" -o "$folder/watch" -ldl
  "mpirun.$peer" -n 1 "$prefix/bin/rankyoke" bind --stall 1h --stall-dir "$folder" "$folder/watch" </dev/null
done
echo
go test -C "$here/../.." -run NONE -bench Merging -benchtime 3x ./core/tool/watch
