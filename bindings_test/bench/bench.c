// Times one library. Each line is: operation, bytes, microseconds on the slowest rank, wrong results.
// The same source is built with Open MPI and MPICH.
#include <mpi.h>
#ifdef RANKYOKE_MPI
#include <rankyoke.h>
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { largest = 16 << 20, trials = 5 };

static int rank, ranks;
static double *in, *out;

// Each operation runs once with this turn's number in its first element, and returns how many results were wrong.
typedef long operation(int count, int turn);

static long barrier(int count, int turn) {
  (void)count, (void)turn;
  return MPI_Barrier(MPI_COMM_WORLD) != MPI_SUCCESS;
}

static long allreduce(int count, int turn) {
  in[0] = rank + turn;
  MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return out[0] != ranks * (ranks - 1) / 2 + (double)ranks * turn;
}

static long bcast(int count, int turn) {
  double *buffer = rank == 0 ? in : out;
  in[0] = turn;
  MPI_Bcast(buffer, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return buffer[0] != turn;
}

static long pingpong(int count, int turn) {
  in[0] = turn;
  if (rank == 0) MPI_Send(in, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
  if (rank < 2) MPI_Recv(out, count, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(out, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  return rank < 2 && out[0] != turn;
}

static long wrong_in_tail(operation *run, int count) {
  long wrong = 0;
  if ((run == pingpong && rank > 1) || (run == bcast && rank == 0)) return 0;
  for (int i = 1; i < count; i++) wrong += out[i] != (run == allreduce ? ranks * (ranks - 1) / 2 + (double)ranks * i : i);
  return wrong;
}

static int by_value(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

static void measure(const char *name, operation *run, int bytes) {
  int count = bytes / sizeof(double), turns = bytes <= 64 ? 10000 : bytes <= 8192 ? 1000 : bytes <= 1 << 20 ? 40 : 4, turn = 0;
  double times[1 + trials];
  long wrong = 0;
  for (int trial = 0; trial <= trials; trial++) {
    memset(out, 0xff, bytes);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 0; i < turns; i++) wrong += run(count, turn++);
    times[trial] = (MPI_Wtime() - start) * 1e6 / turns / (run == pingpong ? 2 : 1);
    wrong += wrong_in_tail(run, count);
  }
  MPI_Allreduce(MPI_IN_PLACE, times, 1 + trials, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  // The first trial warms up.
  qsort(times + 1, trials, sizeof *times, by_value);
  if (rank == 0) printf("%s %d %.3f %ld\n", name, bytes, times[1 + trials / 2], wrong);
}

static void report_resident_memory(void) {
  long kib = -1;
  char line[256];
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status) && sscanf(line, "VmRSS: %ld", &kib) != 1) {
  }
  fclose(status);
  MPI_Allreduce(MPI_IN_PLACE, &kib, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) printf("idle-MiB 0 %.3f %d\n", kib / 1024.0, kib < 0);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#ifdef RANKYOKE_MPI
  ryk_bind(MPI_COMM_WORLD, NULL);
#endif
  MPI_Barrier(MPI_COMM_WORLD);
  report_resident_memory();

  in = malloc(largest), out = malloc(largest);
  for (int i = 0; i < largest / (int)sizeof(double); i++) in[i] = rank + i;
  const int sizes[] = {8, 1 << 10, 8 << 10, 64 << 10, 1 << 20, largest}, count = sizeof sizes / sizeof *sizes;
  measure("barrier", barrier, 0);
  for (int i = 0; i < count; i++) measure("allreduce", allreduce, sizes[i]);
  for (int i = 0; i < count; i++) measure("bcast", bcast, sizes[i]);
  for (int i = 0; i < count && ranks > 1; i++) measure("ping-pong", pingpong, sizes[i]);
  return MPI_Finalize();
}
