#!/bin/bash
# The tests that need a real GPU. Run from the folder that bundle.sh makes, on a machine with one idle GPU.
# Usage: run.sh [binding] [buffers] [trace] [prebuilt]
set -uo pipefail
cd "$(dirname "$0")" || exit
export PATH=$PWD/bin:$PATH LD_LIBRARY_PATH=$PWD/lib:${LD_LIBRARY_PATH:-}
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
passed=0 failed=0 log=$(mktemp)

# expect COUNT PATTERN checks how many lines of the last command's output match.
expect() {
  if [ "$(grep -cE -- "$2" "$log")" = "$1" ]; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "FAILED: wanted $1 of /$2/ in:"
    cat "$log"
  fi
}

# try runs a command, and adds its status and the most contexts that NVML listed at one time.
try() {
  local begin=$SECONDS
  timeout 60 "$@" >"$log" 2>&1 &
  local job=$! most=0 now
  while kill -0 "$job" 2>/dev/null; do
    now=$(nvidia-smi --query-compute-apps=pid --format=csv,noheader | wc -l)
    most=$((now > most ? now : most))
  done
  wait "$job"
  echo "status $?, contexts $most" >>"$log"
  echo "$((SECONDS - begin)) s, $(tail -n 1 "$log"): $*"
}

[ $# -gt 0 ] || set -- binding buffers trace prebuilt
for part; do
  # shellcheck source=/dev/null
  source "./$part.sh"
done

echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
