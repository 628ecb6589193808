#!/bin/bash
# Runs the builds of a benchmark in turn, and prints medians and the speed-up over the fastest peer.
# Usage: compare.sh FOLDER RANKS...
# FOLDER holds the program rankyoke, and any of openmpi, mpich and intel. Each is run ROUNDS times, with the words
# of ARGUMENTS, and prints lines of: measure, bytes, time, wrong results.
set -euo pipefail
folder=$1
shift
# shellcheck source=bindings_test/bench/launchers.sh
source "$(dirname "$0")/launchers.sh"
libraries=$(builds_in "$folder" | xargs)
read -ra arguments <<<"${ARGUMENTS:-}"

measure() {
  for ranks; do
    for _ in $(seq "${ROUNDS:-5}"); do
      for library in $libraries; do
        read -ra launcher <<<"${launchers[$library]}"
        "${launcher[@]}" -n "$ranks" "$folder/$library" "${arguments[@]}" </dev/null |
          tr -d "\0" | sed "s/^/$ranks $library /"
      done
    done
  done
}

# The lines are sorted by time within each point, so a library's median is its middle one.
measure "$@" | sort -k1,1n -k3,3 -k4,4n -k5,5g | awk -v libraries="$libraries" '
  {
    point = $1 " | " $3 " | " $4
    if (!(point in wrong)) points[point_count++] = point
    wrong[point] += $6
    all_wrong += $6
    times[point, $2, runs[point, $2]++] = $5
  }
  function median(point, library) { return times[point, library, int(runs[point, library] / 2)] }
  END {
    count = split(libraries, names)
    heading = "| Ranks | Measure | Bytes | rankyoke | Speed-up | Wrong |"
    rule = "|---|---|---|---|---|---|"
    for (peer = 2; peer <= count; peer++) {
      heading = heading " " names[peer] " |"
      rule = rule "---|"
    }
    print heading "\n" rule
    for (i = 0; i < point_count; i++) {
      fastest = 0
      peers = ""
      for (peer = 2; peer <= count; peer++) {
        time = median(points[i], names[peer])
        if (peer == 2 || time < fastest) fastest = time
        peers = peers sprintf(" %.3f |", time)
      }
      ours = median(points[i], "rankyoke")
      printf "| %s | %.3f | %.2f | %d |%s\n", points[i], ours, fastest / ours, wrong[points[i]], peers
    }
    exit all_wrong > 0
  }'
