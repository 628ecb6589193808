#!/bin/bash
# Runs site.c on each peer. Usage: site.sh FOLDER RANKS...
# ARGUMENTS may be the one word that it takes.
set -euo pipefail
folder=$1
shift
# shellcheck source=bindings_test/bench/launchers.sh
source "$(dirname "$0")/launchers.sh"
for peer in openmpi mpich; do
  read -ra launcher <<<"${launchers[$peer]}"
  for ranks; do
    printf '\nOn %s:\n' "$peer"
    "${launcher[@]}" -n "$ranks" "$folder/site-$peer" "${ARGUMENTS:-}" </dev/null
  done
done
