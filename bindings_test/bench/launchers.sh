# shellcheck shell=bash disable=SC2034
# How the benchmarks start each library, at its best settings.
declare -A launchers=(
  [rankyoke]="${RANKYOKE_RUN:-rankyoke run}"
  [openmpi]="${OPENMPI_RUN:-mpirun.openmpi} --bind-to core --mca pml ob1 --mca btl self,${OPENMPI_BTL:-vader}"
  [mpich]="${MPICH_RUN:-mpirun.mpich} -bind-to core -genv UCX_TLS sm,self"
)
declare -A unpinned=(
  [rankyoke]=${launchers[rankyoke]}
  [openmpi]=${launchers[openmpi]/--bind-to core/--oversubscribe}
  [mpich]=${launchers[mpich]/-bind-to core/}
)
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
