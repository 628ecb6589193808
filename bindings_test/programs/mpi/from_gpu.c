// Rank 0 sends one number from GPU memory to rank 1.
#include <mpi.h>

#include "../gpu_memory.h"

int main(void) {
  int rank, number = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    start_gpu();
    void *device = gpu_alloc(device_memory, sizeof number);
    to_gpu(device, &(int){42}, sizeof number);
    MPI_Send(device, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(&number, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(number == 42);
  }
  return MPI_Finalize();
}
