// What the C libraries of MPICH's ABI and of Open MPI's both have, beside the calls of the table.
#include "c_library.h"

// The layer's Fortran library sets these, if the program has one.
EXPORTED void *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE, *MPI_F08_STATUS_IGNORE, *MPI_F08_STATUSES_IGNORE;

// Reports then speak of MPI_Send and MPI_COMM_WORLD.
__attribute__((constructor)) static void announce(void) { ryk_private_use_standard_names(); }

int count_peers(ryk_comm comm, enum peers which) {
  int counts[3] = {0};
  ryk_private_count_peers(comm, counts);
  return counts[which];
}

// ryk_comm_from_mpi and ryk_bind_mpi are given the program's handles.
static intptr_t our_comm(intptr_t theirs, intptr_t from_fortran) {
  return (intptr_t)(from_fortran ? our_fortran_handle(comm_kind, (int)theirs) : our_handle(comm_kind, theirs));
}

void announce_mpi_call(void) { ryk_private_layer_calls((ryk_aint)our_comm); }

// The library takes no buffers in the memory of AMD's or Intel's GPUs.
PROFILED(int, MPIX_Query_hip_support, void) { return 0; }
PROFILED(int, MPIX_Query_rocm_support, void) { return 0; }
PROFILED(int, MPIX_Query_ze_support, void) { return 0; }
