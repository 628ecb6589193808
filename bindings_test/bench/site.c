// Times Rankyoke's site engine beside the MPI that it runs on, in one process, in alternate trials.
// Build it with that MPI's mpicc. With the argument "cuda" the ranks first start CUDA, as a GPU code has.
#include <mpi.h>
#include <rankyoke.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "../programs/gpu_memory.h"

enum { largest = 16 << 20, trials = 31 };
static int rank, ranks;
static double *in, *out;
static long wrong;

// An operation finds the turn's number in its first element, and checks the result. It calls us if ours is true.
typedef void operation(bool ours, int count, int turn);

static void send_to(bool ours, int count, int peer) {
  if (ours) ryk_send(in, count, RYK_DOUBLE, peer, 0, RYK_COMM_WORLD);
  else MPI_Send(in, count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
}

static void receive_from(bool ours, int count, int peer) {
  if (ours) ryk_recv(out, count, RYK_DOUBLE, peer, 0, RYK_COMM_WORLD, RYK_STATUS_IGNORE);
  else MPI_Recv(out, count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void to_self(bool ours, int count, int turn) {
  if (ours) {
    ryk_request request;
    ryk_irecv(out, count, RYK_DOUBLE, rank, 0, RYK_COMM_WORLD, &request);
    send_to(ours, count, rank);
    ryk_wait(&request, RYK_STATUS_IGNORE);
  } else {
    MPI_Request request;
    MPI_Irecv(out, count, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, &request);
    send_to(ours, count, rank);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  wrong += out[0] != turn;
}

static void pingpong(bool ours, int count, int turn) {
  int last = ranks - 1;
  if (rank != 0 && rank != last) return;
  if (rank == 0) send_to(ours, count, last);
  receive_from(ours, count, last - rank);
  if (rank == last) send_to(ours, count, 0);
  wrong += out[0] != turn;
}

static void barrier(bool ours, int count, int turn) {
  (void)count;
  (void)turn;
  if (ours) ryk_barrier(RYK_COMM_WORLD);
  else MPI_Barrier(MPI_COMM_WORLD);
}

static void bcast(bool ours, int count, int turn) {
  double *buffer = rank == 0 ? in : out;
  if (ours) ryk_bcast(buffer, count, RYK_DOUBLE, 0, RYK_COMM_WORLD);
  else MPI_Bcast(buffer, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  wrong += buffer[0] != turn;
}

static void reduce(bool ours, int count, int turn) {
  if (ours) ryk_reduce(in, out, count, RYK_DOUBLE, RYK_SUM, 0, RYK_COMM_WORLD);
  else MPI_Reduce(in, out, count, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  wrong += rank == 0 && out[0] != (double)turn * ranks;
}

static void allreduce(bool ours, int count, int turn) {
  if (ours) ryk_allreduce(in, out, count, RYK_DOUBLE, RYK_SUM, RYK_COMM_WORLD);
  else MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  wrong += out[0] != (double)turn * ranks;
}

// Gives the slowest rank's microseconds for a turn.
static double trial(operation *run, bool ours, int count, int turns) {
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  for (int turn = 0; turn < turns; turn++) {
    in[0] = turn;
    run(ours, count, turn);
  }
  double time = 1e6 * (MPI_Wtime() - start) / turns;
  MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return time;
}

static int by_value(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static double median(double times[trials]) {
  qsort(times, trials, sizeof *times, by_value);
  return times[trials / 2];
}

// steps is how many calls, or one-way trips, a turn has.
static void measure(const char *name, operation *run, int bytes, int steps) {
  const double trial_microseconds = 3000;
  int count = bytes / sizeof(double);
  double estimate = trial(run, false, count, 2 + 200 / (1 + bytes / 1024));
  int turns = 2 + trial_microseconds / estimate;
  double our_times[trials], their_times[trials];
  for (int i = 0; i < trials; i++) {
    our_times[i] = trial(run, true, count, turns) / steps;
    their_times[i] = trial(run, false, count, turns) / steps;
  }
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  double ours = median(our_times);
  double theirs = median(their_times);
  if (rank == 0)
    printf("| %d | %s | %d | %.2f | %.2f | %.2f | %ld |\n", ranks, name, bytes, ours, theirs, theirs / ours, wrong);
}

static void measure_sizes(const char *name, operation *run, int steps) {
  const int sizes[] = {8, 8 << 10, 64 << 10, 1 << 20, largest};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) measure(name, run, sizes[i], steps);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  ryk_init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc > 1 && strcmp(argv[1], "cuda") == 0) start_gpu();
  if (rank == 0) {
    puts("| Ranks | Measure | Bytes | Through Rankyoke | Direct | Speed-up | Wrong |");
    puts("|---|---|---|---|---|---|---|");
  }
  // With CUDA, the driver is asked about a large block, and not about a variable.
  double variables[2];
  in = &variables[0];
  out = &variables[1];
  measure("one call of a message to self, in variables", to_self, 8, 3);
  measure("allreduce in variables", allreduce, 8, 1);
  in = malloc(largest);
  out = malloc(largest);
  for (size_t i = 0; i < largest / sizeof(double); i++) in[i] = out[i] = i;
  measure("one call of a message to self", to_self, 8, 3);
  measure("barrier", barrier, 0, 1);
  measure_sizes("ping-pong", pingpong, 2);
  measure_sizes("allreduce", allreduce, 1);
  measure_sizes("reduce", reduce, 1);
  measure_sizes("bcast", bcast, 1);
  ryk_finalize();
  MPI_Finalize();
  return wrong != 0;
}
