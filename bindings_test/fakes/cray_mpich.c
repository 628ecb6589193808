// Cray MPICH, as a front on the MPICH that is installed. With -DTRANSPORT it is libmpi_gtl_cuda.so.0 instead.
// As the real one does, it aborts in MPI_Init if GPU support is asked for and no transport library is in the process.
#ifdef TRANSPORT
int fake_gtl_is_linked = 1;
#else
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int PMPI_Initialized(int *flag) { return REAL(PMPI_Initialized)(flag); }

int PMPI_Get_library_version(char *text, int *length) {
  *length = sprintf(text, "MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)\n");
  return MPI_SUCCESS;
}

int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
  if (enabled && atoi(enabled) && !dlsym(RTLD_DEFAULT, "fake_gtl_is_linked")) {
    fputs("MPIDI_CRAY_init: GPU_SUPPORT_ENABLED is requested, but GTL library is not linked\n", stderr);
    abort();
  }
  return REAL(PMPI_Init_thread)(argc, argv, required, provided);
}
#endif
