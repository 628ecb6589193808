# shellcheck shell=bash disable=SC2034
# How the benchmarks start each library, at its best settings. INTEL_MPI is the prefix of an Intel MPI.
intel=${INTEL_MPI:-/opt/intel/oneapi/mpi/latest}
intel_run="env I_MPI_ROOT=$intel LD_LIBRARY_PATH=$intel/lib I_MPI_FABRICS=shm I_MPI_PIN_DOMAIN=core"
intel_run+=" $intel/bin/mpiexec.hydra -bootstrap fork -localhost 127.0.0.1"
declare -A launchers=(
  [rankyoke]="${RANKYOKE_RUN:-rankyoke run}"
  [openmpi]="${OPENMPI_RUN:-mpirun.openmpi} --bind-to core --mca pml ob1 --mca btl self,${OPENMPI_BTL:-vader}"
  [mpich]="${MPICH_RUN:-mpirun.mpich} -bind-to core -genv UCX_TLS sm,self"
  [intel]=$intel_run
)
declare -A unpinned=(
  [rankyoke]=${launchers[rankyoke]}
  [openmpi]=${launchers[openmpi]/--bind-to core/--oversubscribe}
  [mpich]=${launchers[mpich]/-bind-to core/}
  [intel]=${launchers[intel]/I_MPI_PIN_DOMAIN=core/I_MPI_PIN=off}
)
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# builds_in FOLDER lists the libraries for which the folder has a program, with Rankyoke first.
builds_in() {
  for library in rankyoke openmpi mpich intel; do
    if [ -e "$1/$library" ]; then echo "$library"; fi
  done
}
