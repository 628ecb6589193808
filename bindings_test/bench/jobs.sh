#!/bin/bash
# Whole jobs: the time from start to finish of an empty one, and an allreduce with twice as many ranks as cores.
# Usage: jobs.sh FOLDER   FOLDER holds footprint/ and bench/, each with the programs rankyoke, openmpi and mpich.
set -euo pipefail
folder=$1
# shellcheck source=bindings_test/bench/launchers.sh
source "$(dirname "$0")/launchers.sh"

start_ms() {
  local begin=${EPOCHREALTIME/./}
  "$@" -n 8 "$folder/footprint/$library" </dev/null
  echo $(((${EPOCHREALTIME/./} - begin) / 1000))
}

crowded_us() { "$@" -n $((2 * $(nproc))) "$folder/bench/$library" allreduce 8-8 </dev/null | awk '{ print $4 ? "wrong" : $3 }'; }

printf '| Measure | Rankyoke | Open MPI | MPICH |\n|---|---|---|---|\n'
for measure in start_ms crowded_us; do
  printf '| %s |' $measure
  for library in rankyoke openmpi mpich; do
    read -ra launcher <<<"${unpinned[$library]}"
    printf ' %s |' "$(for _ in 1 2 3; do $measure "${launcher[@]}"; done | sort -g | sed -n 2p)"
  done
  echo
done
