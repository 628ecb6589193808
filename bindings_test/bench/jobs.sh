#!/bin/bash
# Whole jobs: the time from start to finish of an empty one, and an allreduce with twice as many ranks as cores.
# Usage: jobs.sh FOLDER   FOLDER holds footprint/ and bench/, each with a program for each library.
set -euo pipefail
folder=$1
# shellcheck source=bindings_test/bench/launchers.sh
source "$(dirname "$0")/launchers.sh"

start_ms() {
  local begin=${EPOCHREALTIME/./}
  "$@" -n 8 "$folder/footprint/$library" </dev/null
  echo $(((${EPOCHREALTIME/./} - begin) / 1000))
}

crowded_us() {
  "$@" -n $((2 * $(nproc))) "$folder/bench/$library" allreduce 8-8 </dev/null | awk '{ print $4 ? "wrong" : $3 }'
}

median_of_three() {
  for _ in 1 2 3; do "$@"; done | sort -g | sed -n 2p
}

printf '| Library | Empty job, ms | Crowded allreduce, us |\n|---|---|---|\n'
for library in $(builds_in "$folder/bench"); do
  read -ra launcher <<<"${unpinned[$library]}"
  start=$(median_of_three start_ms "${launcher[@]}")
  crowded=$(median_of_three crowded_us "${launcher[@]}")
  echo "| $library | $start | $crowded |"
done
