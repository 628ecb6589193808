#!/bin/bash
# Runs growth.c with ten times as many objects at each step.
set -euo pipefail
printf '| Objects | How many | Time | Memory |\n|---|---|---|---|\n'
for objects in requests unexpected collectives; do
  for count in 10000 100000 1000000; do rankyoke run -n 2 "$1" "$objects" "$count"; done
done
for count in 500 5000 50000; do rankyoke run -n 2 "$1" communicators "$count"; done
