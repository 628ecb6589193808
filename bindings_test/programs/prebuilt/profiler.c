// A profiler that is preloaded. As real ones do, it wraps Fortran's names only for Open MPI, whose Fortran library
// does not call the C names.
#include <mpi.h>
#include <stdio.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm) {
  barriers++;
  return PMPI_Barrier(comm);
}

#ifdef OPEN_MPI
void pmpi_barrier_(int *comm, int *ierror) __attribute__((weak));

void mpi_barrier_(int *comm, int *ierror) {
  barriers++;
  pmpi_barrier_(comm, ierror);
}
#endif

__attribute__((destructor)) static void report(void) { printf("the profiler saw %d barrier\n", barriers); }
