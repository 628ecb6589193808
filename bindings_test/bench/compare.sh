#!/bin/bash
# Runs the builds of a benchmark in turn, and prints medians and the speed-up over the faster peer.
# Usage: compare.sh FOLDER RANKS...   FOLDER holds the programs rankyoke, openmpi and perhaps mpich.
set -euo pipefail
folder=$1
shift
# shellcheck source=bindings_test/bench/launchers.sh
source "$(dirname "$0")/launchers.sh"

measure() {
  for ranks; do
    for _ in $(seq "${ROUNDS:-5}"); do
      for library in rankyoke openmpi mpich; do
        [ -e "$folder/$library" ] || continue
        read -ra launcher <<<"${launchers[$library]}"
        "${launcher[@]}" -n "$ranks" "$folder/$library" ${ARGUMENT:+"$ARGUMENT"} </dev/null | tr -d "\0" | sed "s/^/$ranks $library /"
      done
    done
  done
}

measure "$@" | sort -k1,1n -k3,3 -k4,4n -k5,5g | awk '
  { row = $1 " | " $3 " | " $4; if (!(row in wrong)) rows[n++] = row; wrong[row] += $6; bad += $6; value[row, $2, count[row, $2]++] = $5 }
  function median(row, library) { return value[row, library, int(count[row, library] / 2)] }
  END {
    print "| Ranks | Measure | Bytes | Rankyoke | Open MPI | MPICH | Speed-up | Wrong |\n|---|---|---|---|---|---|---|---|"
    for (i = 0; i < n; i++) {
      ours = median(rows[i], "rankyoke"); openmpi = median(rows[i], "openmpi"); mpich = median(rows[i], "mpich")
      printf "| %s | %.2f | %.2f | %s | %.2f | %d |\n", rows[i], ours, openmpi, mpich ? sprintf("%.2f", mpich) : "", (mpich && mpich < openmpi ? mpich : openmpi) / ours, wrong[rows[i]]
    }
    exit bad > 0
  }'
