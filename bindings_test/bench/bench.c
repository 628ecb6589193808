// Times one library. Each line is: operation, bytes, microseconds on the slowest rank, wrong results.
// The same source is built with Open MPI and MPICH through ../oracle/rankyoke.h.
#include <rankyoke.h>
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
  return ryk_barrier(RYK_COMM_WORLD) != RYK_SUCCESS;
}

static long allreduce(int count, int turn) {
  in[0] = rank + turn;
  ryk_allreduce(in, out, count, RYK_DOUBLE, RYK_SUM, RYK_COMM_WORLD);
  return out[0] != ranks * (ranks - 1) / 2 + (double)ranks * turn;
}

static long bcast(int count, int turn) {
  double *buffer = rank == 0 ? in : out;
  in[0] = turn;
  ryk_bcast(buffer, count, RYK_DOUBLE, 0, RYK_COMM_WORLD);
  return buffer[0] != turn;
}

static long pingpong(int count, int turn) {
  in[0] = turn;
  if (rank == 0) ryk_send(in, count, RYK_DOUBLE, 1, 0, RYK_COMM_WORLD);
  if (rank < 2) ryk_recv(out, count, RYK_DOUBLE, 1 - rank, 0, RYK_COMM_WORLD, RYK_STATUS_IGNORE);
  if (rank == 1) ryk_send(out, count, RYK_DOUBLE, 0, 0, RYK_COMM_WORLD);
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
    ryk_barrier(RYK_COMM_WORLD);
    double start = ryk_wtime();
    for (int i = 0; i < turns; i++) wrong += run(count, turn++);
    times[trial] = (ryk_wtime() - start) * 1e6 / turns / (run == pingpong ? 2 : 1);
    wrong += wrong_in_tail(run, count);
  }
  ryk_allreduce(RYK_IN_PLACE, times, 1 + trials, RYK_DOUBLE, RYK_MAX, RYK_COMM_WORLD);
  ryk_allreduce(RYK_IN_PLACE, &wrong, 1, RYK_LONG, RYK_SUM, RYK_COMM_WORLD);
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
  ryk_allreduce(RYK_IN_PLACE, &kib, 1, RYK_LONG, RYK_MAX, RYK_COMM_WORLD);
  if (rank == 0) printf("idle-MiB 0 %.3f %d\n", kib / 1024.0, kib < 0);
}

int main(int argc, char **argv) {
  ryk_init(&argc, &argv);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  ryk_comm_size(RYK_COMM_WORLD, &ranks);
#ifndef ORACLE
  ryk_bind(RYK_COMM_WORLD, NULL);
#endif
  ryk_barrier(RYK_COMM_WORLD);
  report_resident_memory();

  in = malloc(largest), out = malloc(largest);
  for (int i = 0; i < largest / (int)sizeof(double); i++) in[i] = rank + i;
  const int sizes[] = {8, 1 << 10, 8 << 10, 64 << 10, 1 << 20, largest}, count = sizeof sizes / sizeof *sizes;
  measure("barrier", barrier, 0);
  for (int i = 0; i < count; i++) measure("allreduce", allreduce, sizes[i]);
  for (int i = 0; i < count; i++) measure("bcast", bcast, sizes[i]);
  for (int i = 0; i < count && ranks > 1; i++) measure("ping-pong", pingpong, sizes[i]);
  return ryk_finalize();
}
