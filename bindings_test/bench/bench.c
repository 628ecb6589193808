// Times one library. Each line is: operation, bytes, microseconds on the slowest rank, wrong results.
// The same source is built with Open MPI and MPICH. Arguments, if any, name the operations to run, or give sizes as LEAST-MOST.
#include <mpi.h>

#include "../programs/check.h"

#define WORLD MPI_COMM_WORLD

enum { largest = 64 << 20, trials = 3, window = 64 };
static const double trial_seconds = 0.006;

static int rank, ranks;
static double *in, *out;

// A rank's input is in[i] = rank + i, except that in[0] also has the turn added.
// An operation works on blocks of n doubles, and result gives out[i], or -1 if this rank gets none.
struct operation {
  const char *name;
  void (*run)(int n);
  double (*result)(int n, int i, int turn);
  // blocks is how many a buffer holds, or 0 for one for each rank. The time is divided by transfers.
  int blocks, transfers;
};

static double input(int of, int i, int turn) { return of + i + (i ? 0 : turn); }

static void barrier(int n) { (void)n, MPI_Barrier(WORLD); }
static void bcast(int n) { MPI_Bcast(rank ? out : in, n, MPI_DOUBLE, 0, WORLD); }
static void reduce(int n) { MPI_Reduce(in, out, n, MPI_DOUBLE, MPI_SUM, 0, WORLD); }
static void allreduce(int n) { MPI_Allreduce(in, out, n, MPI_DOUBLE, MPI_SUM, WORLD); }
static void allgather(int n) { MPI_Allgather(in, n, MPI_DOUBLE, out, n, MPI_DOUBLE, WORLD); }
static void alltoall(int n) { MPI_Alltoall(in, n, MPI_DOUBLE, out, n, MPI_DOUBLE, WORLD); }
static void gather(int n) { MPI_Gather(in, n, MPI_DOUBLE, out, n, MPI_DOUBLE, 0, WORLD); }
static void scatter(int n) { MPI_Scatter(in, n, MPI_DOUBLE, out, n, MPI_DOUBLE, 0, WORLD); }

static void pingpong(int n) {
  if (rank == 0) MPI_Send(in, n, MPI_DOUBLE, 1, 0, WORLD);
  if (rank < 2) MPI_Recv(out, n, MPI_DOUBLE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(out, n, MPI_DOUBLE, 0, 0, WORLD);
}

// Each even rank streams a window of messages to the next. For small ones this is the message rate, and for large ones the bandwidth.
static void stream(int n) {
  MPI_Request requests[window];
  MPI_Status statuses[window];
  if ((rank ^ 1) >= ranks) return;
  for (int i = 0; i < window; i++)
    rank % 2 ? MPI_Irecv(out + i * n, n, MPI_DOUBLE, rank - 1, 0, WORLD, &requests[i]) : MPI_Isend(in + i * n, n, MPI_DOUBLE, rank + 1, 0, WORLD, &requests[i]);
  MPI_Waitall(window, requests, statuses);
  rank % 2 ? MPI_Send(NULL, 0, MPI_DOUBLE, rank - 1, 1, WORLD) : MPI_Recv(NULL, 0, MPI_DOUBLE, rank + 1, 1, WORLD, statuses);
}

static int neighbour(int side) { return (rank + ranks + 2 * side - 1) % ranks; }

static void halo(int n) {
  MPI_Request requests[4];
  MPI_Status statuses[4];
  for (int side = 0; side < 2; side++) MPI_Irecv(out + side * n, n, MPI_DOUBLE, neighbour(side), side, WORLD, &requests[side]);
  for (int side = 0; side < 2; side++) MPI_Isend(in + side * n, n, MPI_DOUBLE, neighbour(1 - side), side, WORLD, &requests[2 + side]);
  MPI_Waitall(4, requests, statuses);
}

static double none(int n, int i, int turn) { return (void)n, (void)i, (void)turn, -1; }
static double from_first(int n, int i, int turn) { return (void)n, rank ? input(0, i, turn) : -1; }
static double sum(int n, int i, int turn) { return (void)n, ranks * (ranks - 1) / 2 + ranks * input(0, i, turn); }
static double sum_at_first(int n, int i, int turn) { return rank ? -1 : sum(n, i, turn); }
static double gathered(int n, int i, int turn) { return input(i / n, i % n, turn); }
static double gathered_at_first(int n, int i, int turn) { return rank ? -1 : gathered(n, i, turn); }
static double transposed(int n, int i, int turn) { return input(i / n, rank * n + i % n, turn); }
static double scattered(int n, int i, int turn) { return i < n ? input(0, rank * n + i, turn) : -1; }
static double returned(int n, int i, int turn) { return (void)n, rank < 2 ? input(0, i, turn) : -1; }
static double streamed(int n, int i, int turn) { return (void)n, rank % 2 ? input(rank - 1, i, turn) : -1; }
static double edges(int n, int i, int turn) { return input(neighbour(i / n), i, turn); }

static const struct operation operations[] = {
    {"barrier", barrier, none, 1, 1},           {"ping-pong", pingpong, returned, 1, 2},   {"stream", stream, streamed, window, window},
    {"halo", halo, edges, 2, 1},                {"bcast", bcast, from_first, 1, 1},        {"reduce", reduce, sum_at_first, 1, 1},
    {"allreduce", allreduce, sum, 1, 1},        {"allgather", allgather, gathered, 0, 1},  {"alltoall", alltoall, transposed, 0, 1},
    {"gather", gather, gathered_at_first, 0, 1}, {"scatter", scatter, scattered, 0, 1},
};

static int by_value(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

// The first element is checked in every turn, and all of them after the last. Two trials warm up, and set the number of turns.
static void measure(const struct operation *o, int n) {
  int length = n * (o->blocks ? o->blocks : ranks), turn = 0, turns = 1;
  double times[2 + trials], first = o->result(n, 0, 0), step = o->result(n, 0, 1) - first;
  long wrong = 0;
  memset(out, 0xff, length * sizeof *out);
  for (int trial = 0; trial < 2 + trials; trial++) {
    MPI_Barrier(WORLD);
    double start = MPI_Wtime();
    for (int i = 0; i < turns; i++) {
      in[0] = rank + ++turn;
      o->run(n);
      wrong += first >= 0 && out[0] != first + step * turn;
    }
    times[trial] = (MPI_Wtime() - start) / turns;
    MPI_Allreduce(MPI_IN_PLACE, &times[trial], 1, MPI_DOUBLE, MPI_MAX, WORLD);
    turns = 1 + trial_seconds / times[trial];
  }
  for (int i = 0; i < length; i++) wrong += o->result(n, i, turn) >= 0 && out[i] != o->result(n, i, turn);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, WORLD);
  qsort(times + 2, trials, sizeof *times, by_value);
  if (rank == 0) printf("%s %zu %.3f %ld\n", o->name, o->run == barrier ? 0 : n * sizeof *in, 1e6 * times[2 + trials / 2] / o->transfers, wrong);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank), MPI_Comm_size(WORLD, &ranks);
  CHECK(ranks > 1);
  long least = 0, most = largest, named = argc - 1;
  for (int i = 1; i < argc; i++) named -= sscanf(argv[i], "%ld-%ld", &least, &most) == 2;
  const long sizes[] = {8, 128, 1 << 10, 8 << 10, 64 << 10, 256 << 10, 1 << 20, 16 << 20, largest}, room = most < largest / window ? most * window : largest;
  CHECK(posix_memalign((void **)&in, 4096, room) == 0 && posix_memalign((void **)&out, 4096, room) == 0);
  for (size_t i = 0; i < room / sizeof *in; i++) in[i] = input(rank, i, 0);
  for (const struct operation *o = operations; o < operations + COUNT(operations); o++) {
    int wanted = !named;
    for (int i = 1; i < argc; i++) wanted |= strcmp(argv[i], o->name) == 0;
    for (int i = 0; wanted && i < (o->run == barrier ? 1 : COUNT(sizes)); i++)
      if (sizes[i] >= least && sizes[i] <= most && sizes[i] * (o->blocks ? o->blocks : ranks) <= room) measure(o, sizes[i] / sizeof *in);
  }
  return MPI_Finalize();
}
