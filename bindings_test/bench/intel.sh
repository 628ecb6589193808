#!/bin/bash
# Builds benchmarks for Intel MPI, if INTEL_MPI is the prefix of one. Its run-time package has no compiler wrapper,
# so they are compiled with MPICH's header, whose ABI it shares.
# Usage: intel.sh MPICH_MPICC FOLDER NAME...
set -euo pipefail
mpicc=$1
folder=$2
shift 2
library=$INTEL_MPI/lib/libmpi.so.12
if [ ! -e "$library" ]; then
  echo "There is no $library, so Intel MPI is not a peer. Set INTEL_MPI to its prefix."
  exit
fi
for name; do
  program=$folder/$name/intel
  "$mpicc" -O2 -c "$(dirname "$0")/$name.c" -o "$program.o"
  cc "$program.o" "$library" -o "$program"
  rm "$program.o"
done
