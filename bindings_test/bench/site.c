// Times Rankyoke's site engine beside the MPI that it runs on, in one process, in alternate trials. Build it with that MPI's mpicc.
#include <mpi.h>
#include <rankyoke.h>
#include <stdio.h>
#include <stdlib.h>

enum { largest = 16 << 20, trials = 31 };
static int rank, ranks;
static double *in, *out;
static long wrong;

// Each operation is written once for each library. It puts the turn's number in its first element, and checks the result.
#define OPERATIONS(prefix, f, K, Request, Send, Recv, Irecv, Wait, Barrier, Bcast, Reduce, Allreduce)                     \
  static void prefix##_call(int count, int turn) {                                                                       \
    Request request;                                                                                                     \
    f##Irecv(out, count, K##DOUBLE, rank, 0, K##COMM_WORLD, &request);                                                   \
    f##Send(in, count, K##DOUBLE, rank, 0, K##COMM_WORLD);                                                               \
    f##Wait(&request, K##STATUS_IGNORE);                                                                                 \
    wrong += out[0] != turn;                                                                                             \
  }                                                                                                                      \
  static void prefix##_pingpong(int count, int turn) {                                                                   \
    if (rank == 0) f##Send(in, count, K##DOUBLE, ranks - 1, 0, K##COMM_WORLD);                                           \
    if (rank == 0 || rank == ranks - 1) f##Recv(out, count, K##DOUBLE, ranks - 1 - rank, 0, K##COMM_WORLD, K##STATUS_IGNORE), wrong += out[0] != turn; \
    if (rank == ranks - 1) f##Send(in, count, K##DOUBLE, 0, 0, K##COMM_WORLD);                                           \
  }                                                                                                                      \
  static void prefix##_barrier(int count, int turn) { (void)count, (void)turn, f##Barrier(K##COMM_WORLD); }              \
  static void prefix##_bcast(int count, int turn) {                                                                      \
    f##Bcast(rank ? out : in, count, K##DOUBLE, 0, K##COMM_WORLD);                                                       \
    wrong += rank && out[0] != turn;                                                                                     \
  }                                                                                                                      \
  static void prefix##_reduce(int count, int turn) {                                                                     \
    f##Reduce(in, out, count, K##DOUBLE, K##SUM, 0, K##COMM_WORLD);                                                      \
    wrong += !rank && out[0] != (double)turn * ranks;                                                                    \
  }                                                                                                                      \
  static void prefix##_allreduce(int count, int turn) {                                                                  \
    f##Allreduce(in, out, count, K##DOUBLE, K##SUM, K##COMM_WORLD);                                                      \
    wrong += out[0] != (double)turn * ranks;                                                                             \
  }

OPERATIONS(theirs, MPI_, MPI_, MPI_Request, Send, Recv, Irecv, Wait, Barrier, Bcast, Reduce, Allreduce)
OPERATIONS(ours, ryk_, RYK_, ryk_request, send, recv, irecv, wait, barrier, bcast, reduce, allreduce)

typedef void operation(int count, int turn);

static double trial(operation *run, int count, int turns) {
  MPI_Barrier(MPI_COMM_WORLD);
  double time = MPI_Wtime();
  for (int turn = 0; turn < turns; turn++) in[0] = turn, run(count, turn);
  time = 1e6 * (MPI_Wtime() - time) / turns;
  MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return time;
}

static int by_value(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

// steps is how many calls, or one-way trips, a turn has.
static void measure(const char *name, operation *ours, operation *theirs, int bytes, int steps) {
  double times[2][trials];
  int count = bytes / sizeof(double), turns = 2 + 3000 / trial(theirs, count, 2 + 200 / (1 + bytes / 1024));
  for (int i = 0; i < trials; i++) times[0][i] = trial(ours, count, turns) / steps, times[1][i] = trial(theirs, count, turns) / steps;
  for (int i = 0; i < 2; i++) qsort(times[i], trials, sizeof(double), by_value);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  double a = times[0][trials / 2], b = times[1][trials / 2];
  if (rank == 0) printf("| %d | %s | %d | %.2f | %.2f | %.2f | %ld |\n", ranks, name, bytes, a, b, b / a, wrong);
}

#define MEASURE(name, operation, bytes, steps) measure(name, ours_##operation, theirs_##operation, bytes, steps)

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  ryk_init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  in = malloc(largest), out = malloc(largest);
  for (size_t i = 0; i < largest / sizeof(double); i++) in[i] = out[i] = i;
  if (rank == 0) puts("| Ranks | Measure | Bytes | Through Rankyoke | Direct | Speed-up | Wrong |\n|---|---|---|---|---|---|---|");
  MEASURE("one call of a message to self", call, 8, 3);
  MEASURE("barrier", barrier, 0, 1);
  const int sizes[] = {8, 8 << 10, 64 << 10, 1 << 20, largest};
  for (int i = 0; i < 5; i++) MEASURE("ping-pong", pingpong, sizes[i], 2);
  for (int i = 0; i < 5; i++) MEASURE("allreduce", allreduce, sizes[i], 1);
  for (int i = 0; i < 5; i++) MEASURE("reduce", reduce, sizes[i], 1);
  for (int i = 0; i < 5; i++) MEASURE("bcast", bcast, sizes[i], 1);
  ryk_finalize();
  MPI_Finalize();
  return wrong != 0;
}
