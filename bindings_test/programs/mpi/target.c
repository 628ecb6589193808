// An OpenMP target program that knows only MPI. It links fakes/omptarget.c.
#include <mpi.h>
#include <stdio.h>

int fake_target_region(void);

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  printf("rank %d ran on %d\n", rank, fake_target_region());
  return MPI_Finalize();
}
