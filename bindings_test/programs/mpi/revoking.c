// A library that makes a call which is not in MPI 4.1.
#include <mpi.h>

int MPIX_Comm_revoke(MPI_Comm comm);

int give_up(MPI_Comm comm) {
  MPIX_Comm_revoke(comm);
  return MPI_Comm_free(&comm);
}
