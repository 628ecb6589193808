// A CUDA program that passes its local rank as the device number, and knows nothing of Rankyoke.
#include <stdio.h>
#include <stdlib.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

int cuInit(unsigned flags);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetUuid_v2(unsigned char *uuid, int device);

int main(int argc, char **argv) {
  if (argc != 2) return 2;
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  int local_rank = atoi(getenv(argv[1]));
  int device;
  if (cuInit(0) != 0 || cuDeviceGet(&device, local_rank) != 0) {
    fprintf(stderr, "device %d out of range\n", local_rank);
#ifdef WITH_MPI
    MPI_Abort(MPI_COMM_WORLD, 1);
#endif
    return 1;
  }
  unsigned char uuid[16];
  cuDeviceGetUuid_v2(uuid, device);
  printf("local rank %d has GPU-%02x%02x%02x%02x\n", local_rank, uuid[0], uuid[1], uuid[2], uuid[3]);
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 0;
}
