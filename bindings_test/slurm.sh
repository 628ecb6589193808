#!/bin/bash
# Tries rankyoke bind and its watcher under Debian's Slurm, on one node with four GPUs of the fake driver.
# The daemons run in namespaces of their own, with no network, and end with this script. That needs root.
# Usage: slurm.sh PREFIX
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
prefix=$(realpath "${1:?name an installation}")

if [ -z "${SLURM_TEST_FOLDER:-}" ]; then
  "$here/../.ci/need" /usr/sbin/slurmctld=slurmctld /usr/sbin/slurmd=slurmd srun=slurm-client /usr/sbin/munged=munge \
    ip=iproute2
  SLURM_TEST_FOLDER=$(mktemp -d)
  export SLURM_TEST_FOLDER
  trap 'rm -rf "$SLURM_TEST_FOLDER"' EXIT
  timeout 600 unshare --net --uts --mount --pid --fork --mount-proc --kill-child "$0" "$prefix"
  exit
fi
cd "$SLURM_TEST_FOLDER"
export PATH=$prefix/bin:$PATH:/usr/sbin

start_slurm() {
  hostname localhost
  ip link set lo up
  # Slurm looks names up only in the families for which a link other than the loopback has an address.
  ip link add name link0 type veth peer name link1
  ip address add 10.99.0.1/24 dev link0
  mount -t tmpfs tmpfs /dev/shm
  chmod 755 .
  mkdir state spool fake
  for gpu in 0 1 2 3; do mknod "gpu$gpu" c 1 3; done
  echo "Name=gpu File=$PWD/gpu[0-3] Flags=nvidia_gpu_env" >gres.conf
  cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
GresTypes=gpu
NodeName=localhost $(slurmd -C | grep -o 'CPUs=.*ThreadsPerCore=[0-9]*') Gres=gpu:4
PartitionName=all Nodes=ALL Default=YES
END
  export SLURM_CONF=$PWD/slurm.conf
  mungekey --create --keyfile="$PWD/munge.key"
  munged --force --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" --pid-file="$PWD/munge.pid" \
    --log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"
  slurmctld
  slurmd
  for _ in $(seq 60); do
    [ "$(sinfo --noheader --format=%T)" != idle ] || return 0
    sleep 1
  done
  tail ./*.log
  return 1
}

failed=0

# check WANTED COMMAND... compares a command's lines of output, sorted and joined by semicolons, with a pattern.
check() {
  local got
  got=$(timeout 120 "${@:2}" 2>&1 </dev/null | sed 's/-0000-0000-0000-000000000000//g; s/GPU-0000000/G/g' | sort | paste -sd';') || true
  if [[ $got =~ ^$1$ ]]; then
    echo "ok: ${*:2}: $got"
  else
    echo "FAILED: ${*:2}: wanted $1, got $got"
    failed=1
  fi
}

start_slurm
for library in libcuda.so.1 libnvidia-ml.so.1; do
  gcc -shared -fPIC -Wl,-Bsymbolic "$here"/fakes/{driver,memory,kernels}.c -o $library
done
export LD_LIBRARY_PATH=$PWD FAKE_GPUS=4444 FAKE_STATE=$PWD/fake
gcc "$here/programs/local_rank.c" ./libcuda.so.1 -o local_rank
"$prefix/lib/rankyoke/mpi/bin/mpicc" "$here/../examples/c/whereami.c" -o whereami
cat >gpus <<'END'
#!/bin/sh
echo "$SLURM_LOCALID $CUDA_VISIBLE_DEVICES"
END
cat >cpus <<'END'
#!/bin/sh
echo "$SLURM_LOCALID $(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)"
END
chmod +x gpus cpus

# Slurm gives the node's GPUs to all the tasks, and we deal them.
check "0 G0;1 G1" srun -n 2 --gres=gpu:2 rankyoke bind ./gpus
check "0 G0;1 G1;2 G2;3 G3;4 G0" srun -n 5 --overcommit --gres=gpu:4 rankyoke bind ./gpus
check "0 G0;1 " srun -n 2 --gres=gpu:1 rankyoke bind --surplus host ./gpus
check "0 G0;1 G1;rankyoke: warning: .* 4 GPUs for 2 ranks.*" srun -n 2 --gres=gpu:4 rankyoke bind ./gpus
check "0 G0,G1;1 G2,G3" srun -n 2 --gres=gpu:4 rankyoke bind --gpus-per-rank 2 ./gpus

# Slurm binds the GPUs itself, and we keep its choice.
check "0 G0;1 G1" srun -n 2 --gpus-per-task=1 rankyoke bind ./gpus
check "0 G0,G1;1 G2,G3" srun -n 2 --gpus-per-task=2 rankyoke bind ./gpus
check "0 G0,G1;1 G2,G3" salloc --quiet -n 2 --gpus-per-task=2 srun --gpu-bind=none rankyoke bind ./gpus
check "0 G0;1 G1;rankyoke: warning: .*RYK_GPUS_PER_RANK to 2.*" srun -n 2 --gpus-per-task=2 --gpu-bind=none rankyoke bind ./gpus
check "0 G3;1 G1" srun -n 2 --gres=gpu:4 --gpu-bind=map_gpu:3,1 rankyoke bind ./gpus

# Likewise for CPUs.
check "0 0(-[0-9]+)?(,.*)?;1 [1-9].*" srun -n 2 --cpu-bind=none rankyoke bind ./cpus
check "0 1;1 0" srun -n 2 --exclusive --cpu-bind=map_cpu:1,0 rankyoke bind ./cpus
check "0 G0;1 G1" srun -n 2 --exclusive --gres=gpu:2 --cpu-bind=map_cpu:1,0 rankyoke bind --gpus-per-rank 1 ./gpus
OMP_NUM_THREADS=2 check "rankyoke: warning: OMP_NUM_THREADS is 2.*srun -c.*" srun -n 2 --cpu-bind=threads rankyoke bind true

RYK_BIND=order check "local rank 0 has G0;local rank 1 has G1" \
  srun -n 2 --gres=gpu:2 rankyoke bind ./local_rank SLURM_LOCALID
RYK_BIND=order check ".*--gpu-bind=none.*" srun -n 2 --gpus-per-task=1 rankyoke bind ./local_rank SLURM_LOCALID

# With no wrapper, MPI_Init binds, and the gather agrees.
RYK_MPI_LIBRARY=libmpich.so.12 check "correct;rank 0 .* GPU 0 .*;rank 1 .* GPU 1 .*" \
  srun -n 2 --mpi=pmi2 --gres=gpu:2 ./whereami

# The watcher explains a prebuilt program's hang, ends it, and leaves a healthy one alone.
mpicc.mpich -g -pthread "$here/programs/mpi/stalls.c" -o stalls
watched=(srun -n 4 --overcommit --mpi=pmi2 rankyoke bind --surplus host --stall 1 --stall-end on)
check ".*rank 0 has sent tag 7, but rank 3 is waiting for tag 8.*deadlock: every rank is waiting.*srun: error: .*" \
  "${watched[@]}" ./stalls tag
mkdir meeting
RYK_MPI_LIBRARY=libmpich.so.12 check "correct(;rank [0-3] [^;]*){4}" "${watched[@]}" --stall-dir meeting ./whereami
check "" ls -A meeting
exit $failed
