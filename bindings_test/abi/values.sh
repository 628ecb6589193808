#!/bin/bash
# Prints the values that an MPI header gives to our constants.
# mpi-abi-values.txt is its output for the MPI Forum's header of the MPI 5.0 ABI (mpi-forum/mpi-abi-stubs).
set -euo pipefail
ours=$(dirname "$0")/../../capi/standard/include/mpi.h
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
{
  printf '%s\n' '#define SHOW(name) printf("%s %ld\n", #name, (long)(name));'
  echo 'int main(void) { SHOW(sizeof(MPI_Status))'
  echo 'SHOW(offsetof(MPI_Status, MPI_TAG)) SHOW(offsetof(MPI_Status, MPI_ERROR))'
  echo 'SHOW(sizeof(MPI_Comm)) SHOW(sizeof(MPI_Aint)) SHOW(sizeof(MPI_Offset)) SHOW(sizeof(MPI_Count))'
  # The version says which calls there are, and the standard has dropped the others.
  sed -n 's/^#define \(MPI_[A-Z0-9_]*\) .*/SHOW(\1)/p' "$ours" | LC_ALL=C sort |
    grep -Ev '\(MPI_(VERSION|SUBVERSION|LB|UB|COMBINER_[A-Z]*_INTEGER)\)'
  echo '}'
} >"$work/values.c"
gcc -include stddef.h -include stdio.h -include "$1" "$work/values.c" -o "$work/values"
"$work/values"
