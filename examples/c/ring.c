/* Passes a value round a ring, and sends one to oneself. With a plain MPI_Send, either can wait for ever.
     mpicc ring.c -o ring && mpiexec -n 4 ./ring */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank, ranks, sum = 0, copy;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks, held = rank;
  for (int hop = 0; hop < ranks; hop++) {
    int passed = held;
    MPI_Sendrecv(&passed, 1, MPI_INT, next, 0, &held, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sum += held;
  }
  MPI_Sendrecv(&sum, 1, MPI_INT, rank, 1, &copy, 1, MPI_INT, rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

  if (held != rank || copy != ranks * (ranks - 1) / 2) MPI_Abort(MPI_COMM_WORLD, 1);
  if (rank == 0) puts("correct");
  return MPI_Finalize();
}
