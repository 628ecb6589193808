// What the C libraries of MPICH's ABI and of Open MPI's both have, beside the calls of the table.
#include "layer.h"

// The layer's Fortran library sets these, if the program has one.
EXPORTED void *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE, *MPI_F08_STATUS_IGNORE, *MPI_F08_STATUSES_IGNORE;

// Reports then speak of MPI_Send and MPI_COMM_WORLD.
__attribute__((constructor)) static void announce(void) { ryk_private_use_standard_names(); }

// The library takes no buffers in the memory of AMD's or Intel's GPUs.
PROFILED(int, MPIX_Query_hip_support, void) { return 0; }
PROFILED(int, MPIX_Query_rocm_support, void) { return 0; }
PROFILED(int, MPIX_Query_ze_support, void) { return 0; }
