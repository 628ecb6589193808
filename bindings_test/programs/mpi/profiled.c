// A profiler replaces one call, in a program that is also valid C++.
#include <mpi.h>
#ifdef RANKYOKE_MPI
#include <mpi-ext.h>
#endif
#include <stdio.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm) {
  barriers++;
  return PMPI_Barrier(comm);
}

int main(int argc, char **argv) {
  int rank, found, *program;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_Comm_f2c(MPI_Comm_c2f(MPI_COMM_WORLD)), &rank);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &program, &found);
  MPI_Barrier(MPI_COMM_WORLD);
  printf("rank %d of program %d: %d barrier\n", rank, *program, barriers);
  return MPI_Finalize();
}
