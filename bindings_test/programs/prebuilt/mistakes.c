// A prebuilt program that makes one mistake. With no scenario it is correct, and has one barrier.
#include <mpi.h>

#include "../check.h"

// Open MPI 4 lacks these, and the program must link all the same.
int MPIX_Comm_revoke(MPI_Comm comm) __attribute__((weak));
int MPIX_Comm_agree(MPI_Comm comm, int *flag) __attribute__((weak));

int main(int argc, char **argv) {
  int rank, value;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  SCENARIO("deadlock") MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  SCENARIO("wrong-kind") MPI_Barrier((MPI_Comm)MPI_INT);
  // This is MPI_ANY_TAG in our ABI, and in neither of theirs.
  SCENARIO("wrong-tag") MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, -2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  SCENARIO("extension") MPIX_Comm_revoke(MPI_COMM_WORLD);
  SCENARIO("agree") {
    value = rank ? 6 : 3;
    MPIX_Comm_agree(MPI_COMM_WORLD, &value);
    CHECK(value == 2);
  }
  SCENARIO("two-inits") MPI_Init(&argc, &argv);
  SCENARIO("forgotten") MPI_Irecv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
