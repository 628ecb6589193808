# shellcheck shell=bash
# Buffers in GPU memory. run.sh reads this file.

# same_results SOURCE ROUNDS LAUNCHER... compares a seeded program with its run in host memory.
same_results() {
  local program=./$1 rounds=$2 wanted got
  shift 2
  wanted=$(mktemp -d) got=$(mktemp -d)
  rankyoke run -n 3 "$program" 3 "$rounds" "$wanted"
  try "$@" "$program" 3 "$rounds" "$got"
  expect 1 "^status 0, contexts 3\$"
  try diff -rsq "$wanted" "$got"
  expect 3 "are identical"
}

for program in traffic:100 exchanges:60 datatypes:200 nonblocking:40 intercomms:20 views:4 windows:8; do
  same_results "${program%:*}" "${program#*:}" env MEMORY=device rankyoke run -n 3
  same_results "${program%:*}" "${program#*:}" env MEMORY=mixed rankyoke run -n 3
done
same_results nonblocking 20 env MEMORY=mixed RYK_TWO_LEVELS=off mpirun -n 3
for scenario in bits small alternating many large scattered truncated reuse reset thread; do
  try rankyoke run -n 3 ./on_gpu $scenario
  expect 2 "^correct|^status 0"
done
try rankyoke run -n 2 --ipc off ./on_gpu large
expect 2 "^correct|^status 0"
try rankyoke run -n 3 ./on_gpu-fortran
expect 2 "^correct|^status 0"
try rankyoke run -n 2 ./on_gpu overrun
expect 1 "recvbuf reaches outside its GPU allocation"
try rankyoke run -n 2 ./on_gpu full
expect 1 "^correct|remedy: (put fewer ranks|leave a few MiB)"
try ./on_gpu query
expect 2 "^1 1|^status 0, contexts 0"
try ./nccl.test -test.v -test.run EveryCallWithOneRank
expect 1 "^--- PASS"
# NCCL makes the primary context current, and a program that works in its own must not see that. With
# NCCL_CHECK_POINTERS it does so in every collective, on the calling thread.
for check_pointers in 0 1; do
  try env NCCL_CHECK_POINTERS=$check_pointers ./nccl.test -test.v -test.run ProgramsContextIsCurrent
  expect 1 "^--- PASS"
done

sanitized=$(mktemp -d)
for run in "./on_gpu reuse" "./on_gpu many" "./traffic 3 20 $sanitized" "./datatypes 3 40 $sanitized"; do
  # shellcheck disable=SC2086 # a program and its arguments
  try env MEMORY=device rankyoke run -n 2 compute-sanitizer --error-exitcode 1 $run
  expect 3 "ERROR SUMMARY: 0 errors|^status 0"
done
