# shellcheck shell=bash disable=SC2154 # run.sh sets log
# Binding, contexts and the examples. run.sh reads this file.

try rankyoke run -n 2 ./offloaded
expect 3 "^sum 5050|^status 0, contexts 2"

for language in fortran c; do
  for ranks in 1 4; do
    try rankyoke run -n $ranks ./heat-$language 511 300
    expect 3 "$ranks ranks, $ranks on GPUs|^correct|^status 0, contexts $ranks\$"
  done
  try rankyoke run -n 4 --surplus host ./heat-$language 511 300
  expect 3 "4 ranks, 1 on GPUs|^correct|^status 0, contexts 1\$"
  try rankyoke run -n 4 ./share-$language
  expect 1 "on the GPU"
  expect 5 "on the CPU|^correct|^status 0"
done

for order in calls-first directives-first; do
  try ./steered $order
  expect 2 "^steered|^status 0"
done
try rankyoke run -n 3 --no-bind ./devices hold
expect 4 "gpu 0 device 0 sees 1 sharing 3 comms 3 3 3|^status 0, contexts 3\$"
try ./devices count
expect 2 "^1 devices|^status 0, contexts 0\$"
try ./devices reset
expect 1 "^status 0"
try rankyoke run -n 2 --no-bind --surplus host ./devices late
expect 2 "stray context on rank 1"
expect 0 "stray context on rank 0"
try rankyoke run -n 2 --surplus host ./devices insist
expect 1 "rank 1 of 2 in ryk_acc_init.*RYK_SURPLUS=host"
try ./devices overrun
expect 1 "allocation ends 1024 bytes"
try ./devices swapped
expect 1 "not device memory"
try rankyoke run -n 3 --memory 60G true
expect 1 "free memory fit"

nvcc -o runtime runtime.cu
try mpirun -n 4 rankyoke bind ./runtime
expect 4 "sees 1, ran a kernel"
try mpirun -n 4 rankyoke bind --surplus host ./runtime
expect 1 "sees 1, ran a kernel"
expect 3 "sees 0, ran nothing"
try mpirun -n 2 ./devices early RYK_SURPLUS host
expect 2 "local 0/2 gpu 0 device 0 sees 1|local 1/2 gpu -1 device -1 sees 0"

# OpenMP target, bound and host-only. The last two start CUDA before they bind.
for language in fortran c; do
  try rankyoke run -n 2 ./offload-$language
  expect 4 "on the GPU|^correct|^status 0"
  for way in --pin=auto --no-bind; do
    OMP_DEFAULT_DEVICE=1 try rankyoke run -n 3 $way --surplus host ./offload-$language
    expect 1 "rank 0 ran its region on the GPU"
    expect 4 "on the CPU|^correct|^status 0"
  done
done
OMP_TARGET_OFFLOAD=mandatory try mpirun -n 2 rankyoke bind --surplus host ./early_target
expect 3 "local rank 0 ran on the GPU|local rank 1 ran on the CPU|^status 0"
expect 0 "could not be hidden"
RYK_SURPLUS=host try mpirun -n 2 ./early_target
expect 4 "local rank 0 ran on the GPU|local rank 1 ran on the CPU|could not be hidden|^status 0"

# A program that passes its local rank. One GPU serves only one such rank.
RYK_BIND=order try mpirun -n 1 rankyoke bind ./local_rank OMPI_COMM_WORLD_LOCAL_RANK
expect 2 "local rank 0 has $(nvidia-smi --query-gpu=uuid --format=csv,noheader | cut -c1-12)|^status 0"
try rankyoke run -n 2 ./local_rank RYK_LOCAL_RANK
expect 2 "^device 1 out of range|saw only 1 GPU, as device 0.*RYK_BIND=order"
RYK_BIND=order try rankyoke run -n 2 ./local_rank RYK_LOCAL_RANK
expect 1 "cannot share a GPU under RYK_BIND=order"

# Two jobs that start at once get different cores, and the second is told that it shares the GPU.
two_jobs() {
  local report='grep Cpus_allowed_list /proc/self/status; sleep 2'
  rankyoke run -n 2 sh -c "$report" &
  rankyoke run -n 2 sh -c "$report"
  wait
}
OMP_NUM_THREADS=2 two_jobs >"$log" 2>&1
cat "$log"
expect 1 "is busy"
expect 4 "^Cpus_allowed_list"
cpus=$(sed -n 's/^Cpus_allowed_list:\s*//p' "$log" | tr , '\n' | while IFS=- read -r from to; do seq "$from" "${to:-$from}"; done)
echo "$(sort <<<"$cpus" | uniq -d | wc -l) CPUs are in both jobs" >"$log"
expect 1 "^0 CPUs"
try rankyoke run -n 1 true
expect 0 "is busy"

# doctor compares our reading of a mask with the driver's.
U=$(nvidia-smi --query-gpu=uuid --format=csv,noheader)
for mask in 0 +0 " 0" 0gpu "0," 0,1 0,-1 1,0 -1,0 ,0 "" NoDevFiles all "$U" "${U:0:8}" "${U^^}" "${U,,}" "${U:4}" \
  0,0 "$U,$U" "$U,0" "0,$U" "0 " 00 -0 " $U" "$U " "$U," "${U}x" "${U}0" "${U:0:8}x" "${U:0:8} " GPU- "${U:0:5}" $'0\r' "$U"$'\r'; do
  CUDA_VISIBLE_DEVICES=$mask rankyoke doctor >"$log" 2>&1
  printf 'mask %q\n' "$mask" >>"$log"
  expect 1 "^ok +CUDA"
done

# Not a test: what binding adds to a start.
start_ms() {
  local begin=${EPOCHREALTIME/./}
  for _ in $(seq 20); do "$@"; done
  echo "$(((${EPOCHREALTIME/./} - begin) / 20000)) ms: $*"
}
start_ms /bin/true
start_ms rankyoke bind /bin/true
start_ms rankyoke run -n 8 --no-bind /bin/true
start_ms rankyoke run -n 8 /bin/true
start_ms mpirun -n 8 /bin/true
start_ms mpirun -n 8 rankyoke bind /bin/true
