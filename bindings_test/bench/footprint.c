// What a job costs before it does any work. With no argument it starts and ends. With one, it prints the largest
// rank's memory in MiB: when idle, and after some collectives and a message between every pair.
// Shared pages are divided among those that map them.
#include <mpi.h>

#include "../programs/check.h"

static void report(const char *name) {
  char line[256];
  long kib = -1;
  int rank;
  MPI_Barrier(MPI_COMM_WORLD);
  FILE *memory = fopen("/proc/self/smaps_rollup", "r");
  while (fgets(line, sizeof line, memory) && sscanf(line, "Pss: %ld", &kib) != 1) {
  }
  fclose(memory);
  MPI_Allreduce(MPI_IN_PLACE, &kib, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) printf("%s 0 %.3f %d\n", name, kib / 1024.0, kib < 0);
}

int main(int argc, char **argv) {
  enum { count = 1 << 17, message = 128 };
  static double in[count], out[count];
  int rank, ranks;
  MPI_Init(&argc, &argv);
  if (argc == 1) return MPI_Finalize();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  report("idle-MiB");
  for (int turn = 0; turn < 4; turn++) {
    MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Alltoall(in, count / ranks, MPI_DOUBLE, out, count / ranks, MPI_DOUBLE, MPI_COMM_WORLD);
    for (int d = 1; d < ranks; d++)
      MPI_Sendrecv(in, message, MPI_DOUBLE, (rank + d) % ranks, 0,
                   out, message, MPI_DOUBLE, (rank + ranks - d) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  report("busy-MiB");
  return MPI_Finalize();
}
