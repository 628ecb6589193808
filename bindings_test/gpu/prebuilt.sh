# shellcheck shell=bash
# The machine's own mpi4py, built for its own MPI, passes CuPy's arrays through a layer. run.sh reads this file.

for count in 2 4; do
  try rankyoke run -n $count python3 arrays.py cupy
  expect 1 "^correct: $count ranks on Rankyoke, with arrays of cupy"
  expect 1 "^status 0"
  expect 0 "rankyoke: "
done
