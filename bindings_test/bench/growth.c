// Shows how time and memory grow with the number of objects. Arguments: what to make, and how many. It needs 2 ranks.
#include <mpi.h>

#include "../programs/check.h"

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  int n = atoi(argv[2]);
  int *values = calloc(n, sizeof *values);
  MPI_Request *requests = calloc(n, sizeof *requests);
  MPI_Comm *comms = calloc(n, sizeof *comms);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  long before = status_field("VmHWM:");
  for (int i = 0; i < n; i++) values[i] = -1;
  double start = MPI_Wtime();
  // Messages are matched in the reverse of the order in which they wait, which is the worst case for a list.
  SCENARIO("requests") {
    for (int i = 0; i < n; i++) MPI_Irecv(&values[i], 1, MPI_INT, 1 - rank, i, MPI_COMM_WORLD, &requests[i]);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = n - 1; i >= 0; i--) MPI_Send(&i, 1, MPI_INT, 1 - rank, i, MPI_COMM_WORLD);
    MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
  }
  SCENARIO("unexpected") {
    for (int i = 0; i < n; i++) {
      values[i] = i;
      MPI_Isend(&values[i], 1, MPI_INT, 1 - rank, i, MPI_COMM_WORLD, &requests[i]);
    }
    for (int i = n - 1, got; i >= 0; i--) {
      MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      CHECK(got == i);
    }
    MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
  }
  SCENARIO("collectives") {
    for (int i = 0; i < n; i++) {
      values[i] = i;
      MPI_Iallreduce(MPI_IN_PLACE, &values[i], 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
  }
  SCENARIO("communicators") {
    for (int i = 0; i < n; i++) {
      MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
      MPI_Allreduce(&i, &values[i], 1, MPI_INT, MPI_MAX, comms[i]);
    }
    for (int i = 0; i < n; i++) MPI_Comm_free(&comms[i]);
  }
  double seconds = MPI_Wtime() - start;
  for (int i = 0; i < n; i++) CHECK(values[i] == i);
  double mebibytes = (status_field("VmHWM:") - before) / 1024.0;
  if (rank == 0) printf("| %s | %d | %.1f ms | %.1f MiB |\n", argv[1], n, 1e3 * seconds, mebibytes);
  return MPI_Finalize();
}
