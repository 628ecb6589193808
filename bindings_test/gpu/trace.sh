# shellcheck shell=bash
# Traces on a real GPU. run.sh sources this.

# traced COMMAND... runs a command with a trace, and adds the report to its output.
# shellcheck disable=SC2016 # the inner shell expands these
traced() { try sh -c 'RYK_TRACE=trace.json "$@" && rankyoke trace trace.json --svg' sh "$@"; }

# ten_kernels COMMAND... takes the number of streams as a last argument.
ten_kernels() {
  traced "$@" 10
  expect 3 "^correct|^Peak concurrency: ([2-9]|10), counting streams|^status 0"
  expect 0 "warning"
  traced "$@" 1
  expect 3 "^correct|^Peak concurrency: 1, counting streams|^status 0"
  expect 0 "warning"
}

with_rankyoke=(-Iinclude -Llib -Xlinker -l:librankyoke.so.0)
nvcc streams.cu -o streams "${with_rankyoke[@]}"
nvcc trace_cuda.c -o trace_cuda "${with_rankyoke[@]}" -lcuda

ten_kernels ./streams
ten_kernels ./queues-c
ten_kernels ./queues-fortran
ten_kernels ./trace_cuda gated
ten_kernels ./trace_opencl gated NVIDIA
expect 1 "^  none among 11 names" # so nothing ran during "submit"
traced env CUDA_DEVICE_MAX_CONNECTIONS=16 ./streams 10
expect 1 "^Peak concurrency: 10,"

for count in 10 1; do
  traced compute-sanitizer --leak-check full --error-exitcode 1 ./streams $count
  expect 3 "^correct|ERROR SUMMARY: 0 errors|^status 0"
done

# A device span that lies inside a host span overlaps it for its whole length, if the two clocks agree.
for program in "./trace_cuda clock" "./trace_opencl clock NVIDIA"; do
  # shellcheck disable=SC2086 # it is a command line
  traced $program
  # shellcheck disable=SC2154 # run.sh sets it
  expect 1 "^ +1 +inside +- +$(awk '$1 == "inside" { print $4 }' "$log")\$"
done

traced ./trace_acc
expect 2 "^  queued +openacc +4 +[0-9.]+ms|^status 0, contexts [01]\$"
expect 0 "warning"
traced ./trace_cuda first-call
expect 2 "^  before any context +cuda +1 |^status 0, contexts [01]\$"
traced ./trace_cuda shapes
expect 5 "^  (outer|legacy|per thread|other thread|destroyed) +cuda +1 "
traced ./trace_cuda many
expect 2 "^  tiny +cuda +50000 .*too short|^status 0"
traced ./trace_cuda reset
expect 3 "^warning: .*lacks 1 span whose CUDA context|^  after reset +cuda +1 |^status 0"
traced ./trace_cuda capture
expect 3 "^warning: .*being captured|^  beside +cuda +1 |^status 0"
for program in "./trace_cuda waits-behind-gate" "./trace_cuda fills-queue" "./trace_opencl waits-behind-gate NVIDIA"; do
  # shellcheck disable=SC2086 # it is a command line
  traced $program
  expect 2 "^warning: .*gate opened by itself|^status 0"
done
traced rankyoke run -n 2 ./streams
expect 12 "^  kernel [0-9]+ +cuda +2 |^Peak concurrency: ([2-9]|10),|^status 0, contexts [0-2]\$"
