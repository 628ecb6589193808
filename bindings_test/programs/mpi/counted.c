// Uses a library whose macros have the calls' names. With MPI_FIRST it includes mpi.h before the library does.
#ifdef MPI_FIRST
#include <mpi.h>
#endif
#include <stdio.h>

#include "counting_library.h"

int main(void) {
  double value = 1;
  MPI_Init(NULL, NULL);
  MPI_Send(&value, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_SELF);
  MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_SELF);
  printf("%d counted\n", counted);
  return MPI_Finalize();
}
