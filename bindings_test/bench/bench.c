// Times one library. Each line is: operation, bytes, microseconds on the slowest rank, wrong results.
// The same source is built with each peer. The arguments may name the operations to run, give sizes as LEAST-MOST,
// and say "apart", which times each collective by itself after a barrier, as OSU's benchmarks do.
// With "together" as well, the ranks start each at one instant, since barriers differ in whom they let out first.
// With "alloc-mem" the buffers come from MPI_Alloc_mem. With "cuda" the ranks first start CUDA, as a GPU code has.
// With "fresh" each call is timed together with writing its whole input anew, as a real program would have.
#include <mpi.h>
#include <stdbool.h>

#include "../programs/clock.h"
#include "../programs/gpu_memory.h"

#define WORLD MPI_COMM_WORLD

enum { largest = 64 << 20, warm_ups = 2, trials = 3, window = 64 };
static const double trial_seconds = 0.006;
static const double no_result = -1;

static int rank, ranks;
static double *in, *out;
static bool apart, together, fresh;

// An operation works on blocks of n doubles. result gives out[i] after a turn, or no_result if this rank gets none.
struct operation {
  const char *name;
  void (*run)(int n);
  double (*result)(int n, int i, int turn);
  // blocks is how many a buffer holds, or 0 for one for each rank.
  int blocks;
  // sends_one_block says that only the output holds so many.
  bool sends_one_block;
  // transfers divides the time, unless it is 0.
  int transfers;
  bool is_collective;
};

// A rank's input is in[i] = rank + i, except that in[0] also has the turn added. In fresh input they all have.
static double input(int of, int i, int turn) { return of + i + (i && !fresh ? 0 : turn); }

static void barrier(int n) {
  (void)n;
  MPI_Barrier(WORLD);
}

static void bcast(int n) { MPI_Bcast(rank ? out : in, n, MPI_DOUBLE, 0, WORLD); }
static void reduce(int n) { MPI_Reduce(in, out, n, MPI_DOUBLE, MPI_SUM, 0, WORLD); }
static void allreduce(int n) { MPI_Allreduce(in, out, n, MPI_DOUBLE, MPI_SUM, WORLD); }
static void allgather(int n) { MPI_Allgather(in, n, MPI_DOUBLE, out, n, MPI_DOUBLE, WORLD); }
static void alltoall(int n) { MPI_Alltoall(in, n, MPI_DOUBLE, out, n, MPI_DOUBLE, WORLD); }
static void gather(int n) { MPI_Gather(in, n, MPI_DOUBLE, out, n, MPI_DOUBLE, 0, WORLD); }
static void scatter(int n) { MPI_Scatter(in, n, MPI_DOUBLE, out, n, MPI_DOUBLE, 0, WORLD); }

static void iallreduce(int n) {
  MPI_Request request;
  MPI_Iallreduce(in, out, n, MPI_DOUBLE, MPI_SUM, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void pingpong(int n) {
  if (rank == 0) MPI_Send(in, n, MPI_DOUBLE, 1, 0, WORLD);
  if (rank < 2) MPI_Recv(out, n, MPI_DOUBLE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(out, n, MPI_DOUBLE, 0, 0, WORLD);
}

// Each even rank streams a window of messages to the next, which answers with an empty one.
// For small messages this is the message rate, and for large ones the bandwidth.
static void stream(int n) {
  MPI_Request requests[window];
  MPI_Status statuses[window];
  int partner = rank ^ 1;
  if (partner >= ranks) return;
  if (rank % 2) {
    for (int i = 0; i < window; i++) MPI_Irecv(out + i * n, n, MPI_DOUBLE, partner, 0, WORLD, &requests[i]);
    MPI_Waitall(window, requests, statuses);
    MPI_Send(NULL, 0, MPI_DOUBLE, partner, 1, WORLD);
  } else {
    for (int i = 0; i < window; i++) MPI_Isend(in + i * n, n, MPI_DOUBLE, partner, 0, WORLD, &requests[i]);
    MPI_Waitall(window, requests, statuses);
    MPI_Recv(NULL, 0, MPI_DOUBLE, partner, 1, WORLD, statuses);
  }
}

static int neighbour(int side) { return (rank + ranks + 2 * side - 1) % ranks; }

static void halo(int n) {
  MPI_Request requests[4];
  MPI_Status statuses[4];
  for (int side = 0; side < 2; side++)
    MPI_Irecv(out + side * n, n, MPI_DOUBLE, neighbour(side), side, WORLD, &requests[side]);
  for (int side = 0; side < 2; side++)
    MPI_Isend(in + side * n, n, MPI_DOUBLE, neighbour(1 - side), side, WORLD, &requests[2 + side]);
  MPI_Waitall(4, requests, statuses);
}

// The results have one signature, and not all of them need each argument.
#pragma GCC diagnostic ignored "-Wunused-parameter"
static double none(int n, int i, int turn) { return no_result; }
static double from_first(int n, int i, int turn) { return rank ? input(0, i, turn) : no_result; }
static double sum(int n, int i, int turn) { return ranks * (ranks - 1) / 2 + ranks * input(0, i, turn); }
static double sum_at_first(int n, int i, int turn) { return rank ? no_result : sum(n, i, turn); }
static double gathered(int n, int i, int turn) { return input(i / n, i % n, turn); }
static double gathered_at_first(int n, int i, int turn) { return rank ? no_result : gathered(n, i, turn); }
static double transposed(int n, int i, int turn) { return input(i / n, rank * n + i % n, turn); }
static double scattered(int n, int i, int turn) { return i < n ? input(0, rank * n + i, turn) : no_result; }
static double returned(int n, int i, int turn) { return rank < 2 ? input(0, i, turn) : no_result; }
static double streamed(int n, int i, int turn) { return rank % 2 ? input(rank - 1, i, turn) : no_result; }
static double edges(int n, int i, int turn) { return input(neighbour(i / n), i, turn); }

static const struct operation operations[] = {
    {.name = "barrier", .run = barrier, .result = none, .blocks = 1},
    {.name = "ping-pong", .run = pingpong, .result = returned, .blocks = 1, .transfers = 2},
    {.name = "stream", .run = stream, .result = streamed, .blocks = window, .transfers = window},
    {.name = "halo", .run = halo, .result = edges, .blocks = 2},
    {.name = "bcast", .run = bcast, .result = from_first, .blocks = 1, .is_collective = true},
    {.name = "reduce", .run = reduce, .result = sum_at_first, .blocks = 1, .is_collective = true},
    {.name = "allreduce", .run = allreduce, .result = sum, .blocks = 1, .is_collective = true},
    {.name = "iallreduce", .run = iallreduce, .result = sum, .blocks = 1, .is_collective = true},
    {.name = "allgather", .run = allgather, .result = gathered, .sends_one_block = true, .is_collective = true},
    {.name = "alltoall", .run = alltoall, .result = transposed, .is_collective = true},
    {.name = "gather", .run = gather, .result = gathered_at_first, .sends_one_block = true, .is_collective = true},
    {.name = "scatter", .run = scatter, .result = scattered, .is_collective = true},
};

static int blocks_of(const struct operation *o) { return o->blocks ? o->blocks : ranks; }

static int by_value(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static void await_common_instant(void) {
  const double time_to_agree = 5e-6;
  double instant = system_clock() + time_to_agree;
  MPI_Allreduce(MPI_IN_PLACE, &instant, 1, MPI_DOUBLE, MPI_MAX, WORLD);
  while (system_clock() < instant) continue;
}

// One point of the benchmark.
struct point {
  const struct operation *operation;
  int n;
  int turn;
  long wrong;
};

// Four numbers at a time keep this quick beside the calls. The buffers have room for that.
static void write_ramp(double *to, int length, double first) {
  typedef double pair __attribute__((vector_size(2 * sizeof(double))));
  pair low = {first, first + 1};
  pair high = low + 2;
  for (int i = 0; i < length; i += 4) {
    memcpy(to + i, &low, sizeof low);
    memcpy(to + i + 2, &high, sizeof high);
    low += 4;
    high += 4;
  }
}

static void rewrite_and_run(const struct point *p) {
  const struct operation *o = p->operation;
  if (fresh) {
    int length = o->sends_one_block ? p->n : p->n * blocks_of(o);
    write_ramp(in, length, rank + p->turn);
  }
  o->run(p->n);
}

// Gives the slowest rank's time for a call, and checks the first element after each.
static double trial(struct point *p, int turns) {
  const struct operation *o = p->operation;
  double first = o->result(p->n, 0, 0);
  double step = o->result(p->n, 0, 1) - first;
  double inside = 0;
  MPI_Barrier(WORLD);
  double start = MPI_Wtime();
  for (int i = 0; i < turns; i++) {
    p->turn++;
    in[0] = rank + p->turn;
    if (apart && o->is_collective) {
      if (together) await_common_instant();
      else MPI_Barrier(WORLD);
      inside -= MPI_Wtime();
      rewrite_and_run(p);
      inside += MPI_Wtime();
    } else {
      rewrite_and_run(p);
    }
    p->wrong += first != no_result && out[0] != first + step * p->turn;
  }
  double time = (apart && o->is_collective ? inside : MPI_Wtime() - start) / turns;
  MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, WORLD);
  return time;
}

// The warm-ups also set the number of turns. Every element is checked after the last.
static void measure(const struct operation *o, int n) {
  struct point p = {.operation = o, .n = n};
  int length = n * blocks_of(o);
  int turns = 1;
  double times[warm_ups + trials];
  memset(out, 0xff, length * sizeof *out);
  for (int i = 0; i < COUNT(times); i++) {
    times[i] = trial(&p, turns);
    turns = 1 + trial_seconds / times[i];
  }
  for (int i = 0; i < length; i++) {
    double wanted = o->result(n, i, p.turn);
    p.wrong += wanted != no_result && out[i] != wanted;
  }
  MPI_Allreduce(MPI_IN_PLACE, &p.wrong, 1, MPI_LONG, MPI_SUM, WORLD);
  qsort(times + warm_ups, trials, sizeof *times, by_value);
  double microseconds = 1e6 * times[warm_ups + trials / 2] / (o->transfers ? o->transfers : 1);
  size_t bytes = o->run == barrier ? 0 : n * sizeof *in;
  if (rank == 0) printf("%s %zu %.3f %ld\n", o->name, bytes, microseconds, p.wrong);
}

static bool is_among(const char *word, int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    if (strcmp(argv[i], word) == 0) return true;
  return false;
}

static double *allocate(long bytes, bool from_library) {
  void *memory;
  if (from_library) MPI_Alloc_mem(bytes, MPI_INFO_NULL, &memory);
  else CHECK(posix_memalign(&memory, 4096, bytes) == 0);
  return memory;
}

int main(int argc, char **argv) {
  const long sizes[] = {8, 128, 1 << 10, 8 << 10, 64 << 10, 256 << 10, 1 << 20, 16 << 20, largest};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  CHECK(ranks > 1);

  long least = 0, most = largest;
  for (int i = 1; i < argc; i++) sscanf(argv[i], "%ld-%ld", &least, &most);
  apart = is_among("apart", argc, argv);
  together = is_among("together", argc, argv);
  fresh = is_among("fresh", argc, argv);
  if (is_among("cuda", argc, argv)) start_gpu();
  bool some_are_named = false;
  for (int i = 0; i < COUNT(operations); i++) some_are_named |= is_among(operations[i].name, argc, argv);

  const long room = most < largest / window ? most * window : largest;
  bool from_library = is_among("alloc-mem", argc, argv);
  in = allocate(room, from_library);
  out = allocate(room, from_library);
  for (size_t i = 0; i < room / sizeof *in; i++) in[i] = input(rank, i, 0);

  for (const struct operation *o = operations; o < operations + COUNT(operations); o++) {
    if (some_are_named && !is_among(o->name, argc, argv)) continue;
    int size_count = o->run == barrier ? 1 : COUNT(sizes);
    for (int i = 0; i < size_count; i++)
      if (sizes[i] >= least && sizes[i] <= most && sizes[i] * blocks_of(o) <= room) measure(o, sizes[i] / sizeof *in);
  }
  return MPI_Finalize();
}
