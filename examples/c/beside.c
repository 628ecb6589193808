/* A program that keeps its own MPI. One call replaces the snippet that gathers host ids and deals out the GPUs.
     mpicc beside.c $(pkg-config --cflags --libs rankyoke) -o beside && mpirun -n 4 ./beside */
#include <mpi.h>
#include <rankyoke.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank, ranks, counted = 1;
  ryk_placement me;
  ryk_comm world;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  ryk_bind_mpi(MPI_COMM_WORLD, &me);
  printf("rank %d is %d of %d on %s, and has %s\n",
         rank, me.local_rank, me.local_size, me.host, me.gpu < 0 ? "no GPU" : me.name);

  /* Rankyoke's collectives can serve the same ranks. */
  ryk_comm_from_mpi(MPI_COMM_WORLD, &world);
  ryk_allreduce(RYK_IN_PLACE, &counted, 1, RYK_INT, RYK_SUM, world);
  ryk_comm_free(&world);

  if (counted != ranks) MPI_Abort(MPI_COMM_WORLD, 1);
  if (rank == 0) puts("correct");
  return MPI_Finalize();
}
