// Scenarios with buffers in GPU memory. They check themselves, on the fake driver and on a real one.
#include <math.h>
#include <mpi-ext.h>
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>

#include "../gpu_memory.h"
#include "../scenario.h"

static int rank, ranks, next, previous;

static void shift_and_sum(int count, int turn) {
  int *in = gpu_sequence(count, turn + rank);
  int *out = gpu_sequence(count, -1);
  MPI_Sendrecv(in, count, MPI_INT, next, 0, out, count, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  expect_sequence(out, count, turn + previous, 1);
  MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  expect_sequence(out, count, turn * ranks + ranks * (ranks - 1) / 2, ranks);
  gpu_free(device_memory, out);
  gpu_free(device_memory, in);
}

// No element has two different NaNs, of which the host keeps either.
static double awkward(uint64_t *random, int element) {
  const double finite[] = {0.0, -0.0, 1e-310, -3e-42, 1, -1, 3e38, 1e308, 1e16};
  double x = (next_random(random) - 1e9) / 7e6;
  if (element % 4 == 0) return element / 4 % ranks == rank ? -nan("0x12340000000") : x;
  if (element % 4 == 1) return next_random(random) % 2 ? x : next_random(random) % 2 ? INFINITY : -INFINITY;
  return element % 4 == 2 ? finite[next_random(random) % COUNT(finite)] : x;
}

// Compares a reduction or a scan on the GPU with the same on the host, if the op suits the type.
static void same_bits(MPI_Datatype t, MPI_Op op, int scan, char *in, char *out) {
  enum { bytes = 4096 };
  _Alignas(16) char values[bytes];
  _Alignas(16) char wanted[bytes] = {0};
  _Alignas(16) char got[bytes] = {0};
  static uint64_t random;
  int size;
  int single = t == MPI_FLOAT || t == MPI_C_FLOAT_COMPLEX;
  int wide = t == MPI_DOUBLE || t == MPI_C_DOUBLE_COMPLEX;
  MPI_Type_size(t, &size);
  random += rank;
  for (int i = 0; i < bytes; i++) values[i] = i / 64 % 4 == rank ? 0 : next_random(&random);
  for (int i = 0; single && i < bytes / 4; i++) ((float *)values)[i] = awkward(&random, i);
  for (int i = 0; wide && i < bytes / 8; i++) ((double *)values)[i] = awkward(&random, i);
  int (*const call)(const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm) = scan ? MPI_Scan : MPI_Allreduce;
  int status = call(values, wanted, bytes / 2 / size, t, op, MPI_COMM_WORLD);
  if (status == MPI_ERR_OP) return;
  CHECK(status == MPI_SUCCESS);
  to_gpu(in, values, bytes);
  to_gpu(out, got, bytes);
  CHECK(call(in, out, bytes / 2 / size, t, op, MPI_COMM_WORLD) == MPI_SUCCESS);
  from_gpu(got, out, bytes);
  for (int i = 0; t == MPI_DOUBLE_INT && i < bytes; i += 16) {
    memset(wanted + i + 12, 0, 4);
    memset(got + i + 12, 0, 4);
  }
  CHECK(memcmp(got, wanted, bytes) == 0);
}

static void bits(void) {
  const MPI_Datatype types[] = {MPI_INT8_T,
                                MPI_UINT8_T,
                                MPI_INT16_T,
                                MPI_UINT16_T,
                                MPI_INT,
                                MPI_UNSIGNED,
                                MPI_LONG,
                                MPI_UNSIGNED_LONG,
                                MPI_FLOAT,
                                MPI_DOUBLE,
                                MPI_C_FLOAT_COMPLEX,
                                MPI_C_DOUBLE_COMPLEX,
                                MPI_LOGICAL,
                                MPI_BYTE,
                                MPI_2INT,
                                MPI_DOUBLE_INT,
                                MPI_INTEGER16};
  const MPI_Op ops[] = {MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_BAND,  MPI_BOR,
                        MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR, MPI_MAXLOC};
  char *in = gpu_alloc(device_memory, 4200);
  char *out = gpu_alloc(device_memory, 4200);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  for (int t = 0; t < COUNT(types); t++)
    for (int op = 0; op < COUNT(ops); op++) same_bits(types[t], ops[op], (t + op) % 3 == 0, in, out);
  same_bits(MPI_DOUBLE, MPI_SUM, 0, in + 4, out + 1);
}

// More messages at once than there are pinned pages, with gaps at both ends.
static void many(void) {
  enum { messages = 12, count = 150000 };
  MPI_Datatype alternate;
  MPI_Request requests[2 * messages];
  int *in[messages];
  int *out[messages];
  int *host = malloc(2 * count * sizeof *host);
  MPI_Type_vector(count, 1, 2, MPI_INT, &alternate);
  MPI_Type_commit(&alternate);
  for (int i = 0; i < messages; i++) {
    in[i] = gpu_sequence(2 * count, 10 * i + rank);
    out[i] = gpu_sequence(2 * count, 0);
    MPI_Irecv(out[i], 1, alternate, previous, i, MPI_COMM_WORLD, &requests[i]);
    MPI_Isend(in[i], 1, alternate, next, i, MPI_COMM_WORLD, &requests[messages + i]);
  }
  MPI_Waitall(2 * messages, requests, (MPI_Status[2 * messages]){{0}});
  for (int i = 0; i < messages; i++) {
    from_gpu(host, out[i], 2 * count * sizeof *host);
    for (int j = 0; j < 2 * count; j++) CHECK(host[j] == j + (j % 2 ? 0 : 10 * i + previous));
  }
}

// The fake's device memory is shared, and so is not counted here.
static void large(void) {
  enum { count = 12 << 20 };
  shift_and_sum(1 << 20, 0);
  int *in = gpu_sequence(count, rank);
  int *out = gpu_sequence(count, 0);
  long before = status_field("RssAnon:");
  MPI_Sendrecv(in, count, MPI_INT, next, 0, out, count, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Bcast(out, count, MPI_INT, next == 0 ? rank : ranks - 1, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, in, count, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  CHECK(status_field("RssAnon:") - before < 12 << 10);
  expect_sequence(in, count, ranks - 1, 1);
  expect_sequence(out, count, (2 * ranks - 2) % ranks, 1);
}

static void scattered(int with_host) {
  int *first = gpu_sequence(100, 0);
  int *second = gpu_sequence(100, 100);
  int *out = gpu_sequence(200, -1);
  int host[100];
  MPI_Datatype both;
  MPI_Type_create_hindexed_block(2, 100, (MPI_Aint[]){(MPI_Aint)first, (MPI_Aint)second}, MPI_INT, &both);
  if (with_host) MPI_Type_create_hindexed_block(2, 100, (MPI_Aint[]){(MPI_Aint)first, (MPI_Aint)host}, MPI_INT, &both);
  MPI_Type_commit(&both);
  MPI_Sendrecv(MPI_BOTTOM, 1, both, next, 0, out, 200, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  expect_sequence(out, 200, 0, 1);
}

static void *without_context(void *buffer) {
  MPI_Allreduce(MPI_IN_PLACE, buffer, 9000, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  CHECK(!current_context());
  return NULL;
}

static void truncated(void) {
  enum { count = 50000 };
  int *in = gpu_sequence(count, rank);
  int *out = gpu_sequence(count, 7);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  CHECK(MPI_Sendrecv(in, count, MPI_INT, next, 0, out, count / 2, MPI_INT, previous, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE) == MPI_ERR_TRUNCATE);
  expect_sequence(out, count / 2, previous, 1);
  expect_sequence(out + count / 2, count / 2, 7 + count / 2, 1);
  CHECK(MPI_Send(in + 1, count, MPI_INT, next, 0, MPI_COMM_WORLD) == MPI_ERR_BUFFER);
  CHECK(MPI_Send(in + 1, count, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD) == MPI_SUCCESS);
}

static void pingpong(int count) {
  int *buffer = gpu_sequence(count, rank);
  for (int turn = 0; turn < 20 && rank < 2 && ranks > 1; turn++)
    if (turn % 2 == rank)
      MPI_Send(buffer, count, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    else {
      MPI_Recv(buffer, count, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      expect_sequence(buffer, count, 0, 1);
    }
}

// Counts this process's mappings of the fake driver's memory that has been freed.
static int freed_mappings(void) {
  char line[4096];
  int count = 0;
  FILE *maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps)) count += strstr(line, getenv("FAKE_STATE")) && strstr(line, "(deleted)");
  fclose(maps);
  return count;
}

static void shift(int *buffer, int *into, int count) {
  MPI_Sendrecv(buffer, count, MPI_INT, next, 0, into, count, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Memory that a peer has mapped is returned after it is freed, though nothing new is shared. This needs the fake.
static void returned(void) {
  enum { count = 50000 };
  int *kept = gpu_sequence(count, 0);
  int *into = gpu_sequence(count, 0);
  int *dropped = gpu_sequence(count, 0);
  shift(kept, into, count);
  shift(dropped, into, count);
  MPI_Barrier(MPI_COMM_WORLD);
  gpu_free(device_memory, dropped);
  MPI_Barrier(MPI_COMM_WORLD);
  int held = freed_mappings();
  MPI_Allreduce(MPI_IN_PLACE, &held, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK(held > 0);
  for (int turn = 0; turn < 40; turn++) shift(kept, into, count);
  CHECK(freed_mappings() == 0);
}

static void fill_the_gpu(void) {
  void *memory;
  for (size_t size = 1ul << 36; size > 0; size /= 2)
    while (CU("cuMemAlloc_v2", &memory, size) == 0) {
    }
}

static void small(void) {
  pingpong(2);
  // Sends that come before their receives still return, whatever was expected.
  int *in = gpu_sequence(2, rank);
  int *out = gpu_sequence(2, 0);
  for (int turn = 0; turn < 200; turn++) {
    for (int tag = 0; tag < 2; tag++) MPI_Send(in, 2, MPI_INT, next, tag, MPI_COMM_WORLD);
    for (int tag = 1; tag >= 0; tag--) {
      MPI_Recv(out, 2, MPI_INT, previous, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      expect_sequence(out, 2, previous, 1);
    }
  }
}

// Each turn has new allocations at the old addresses.
static void reuse(void) {
  for (int turn = 0; turn < 30; turn++) shift_and_sum(turn < 20 ? 9000 : 600000, turn);
}

static void resets(void) {
  for (int turn = 0; turn < 3; turn++) {
    start_gpu();
    shift_and_sum(9000, turn);
    MPI_Barrier(MPI_COMM_WORLD);
    if (turn == 2 || rank == turn % ranks) CHECK(CU("cuDevicePrimaryCtxReset_v2", 0) == 0);
  }
}

static void other_thread(void) {
  pthread_t thread;
  int *buffer = gpu_sequence(9000, rank);
  CHECK(pthread_create(&thread, NULL, without_context, buffer) == 0);
  CHECK(pthread_join(thread, NULL) == 0);
  expect_sequence(buffer, 9000, ranks - 1, 1);
}

static void full(void) {
  int *buffer = gpu_sequence(9000, rank);
  MPI_Barrier(MPI_COMM_WORLD);
  fill_the_gpu();
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, buffer, 9000, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  expect_sequence(buffer, 9000, ranks - 1, 1);
}

struct cell {
  int *at;
  bool on_gpu;
};

static void set_cell(struct cell c, int value) {
  if (c.on_gpu) to_gpu(c.at, &value, sizeof value);
  else *c.at = value;
}

static int get_cell(struct cell c) {
  int value;
  if (c.on_gpu) from_gpu(&value, c.at, sizeof value);
  else value = *c.at;
  return value;
}

// The same calls are made again and again, with each buffer now on the host and now on the GPU.
static void alternating(void) {
  static int fixed[3];
  int automatic[3];
  int *small_block = malloc(sizeof automatic);
  int *large_block = malloc(64 << 20);
  int *device = gpu_sequence(3, 0);
  int *const places[] = {fixed, automatic, device, small_block, large_block};
  enum { count = COUNT(places) };
  int *counter;
  MPI_Win win;
  MPI_Win_allocate(sizeof *counter, sizeof *counter, MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &win);
  *counter = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock_all(0, win);
  int total = 0;
  for (int turn = 0; turn < count * count * count; turn++) {
    const int chosen[] = {(turn + rank) % count, turn / count % count, turn / count / count};
    struct cell cells[COUNT(chosen)];
    for (int i = 0; i < COUNT(cells); i++)
      cells[i] = (struct cell){.at = places[chosen[i]] + i, .on_gpu = places[chosen[i]] == device};
    struct cell in = cells[0];
    struct cell out = cells[1];
    struct cell expected = cells[2];
    set_cell(in, turn + rank);
    MPI_Allreduce(in.at, out.at, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    CHECK(get_cell(out) == turn + ranks - 1);
    MPI_Sendrecv(in.at, 1, MPI_INT, next, 0, out.at, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(get_cell(out) == turn + previous);
    MPI_Fetch_and_op(in.at, out.at, MPI_INT, next, 0, MPI_SUM, win);
    MPI_Win_flush(next, win);
    CHECK(get_cell(out) == total);
    set_cell(expected, total + turn + rank);
    MPI_Compare_and_swap(in.at, expected.at, out.at, MPI_INT, next, 0, win);
    MPI_Win_flush(next, win);
    CHECK(get_cell(out) == total + turn + rank);
    total = turn + rank;
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  free(large_block);
  free(small_block);
}

int main(int argc, char **argv) {
  int level;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  MPI_Allreduce(MPI_IN_PLACE, &level, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  SCENARIO("query") {
    printf("%d %d\n", MPIX_CUDA_AWARE_SUPPORT, MPIX_Query_cuda_support());
    CHECK(!dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) || CU("cuDeviceGetCount", &level) != 0);
    return MPI_Finalize();
  }
  start_gpu();
  SCENARIO("once") shift_and_sum(50000, 0);
  SCENARIO("returned") returned();
  SCENARIO("bits") bits();
  SCENARIO("many") many();
  SCENARIO("large") large();
  SCENARIO("scattered") scattered(0);
  SCENARIO("truncated") truncated();
  SCENARIO("pingpong") pingpong(1 << 18);
  SCENARIO("small") small();
  SCENARIO("alternating") alternating();
  SCENARIO("reuse") reuse();
  SCENARIO("reset") resets();
  SCENARIO("thread") other_thread();
  SCENARIO("partly-host") scattered(1);
  SCENARIO("overrun") MPI_Allgather(MPI_IN_PLACE, 0, MPI_INT, gpu_sequence(1024, 0), 1024, MPI_INT, MPI_COMM_WORLD);
  SCENARIO("full") full();
  CHECK(scenarios_run);
  if (rank == 0) puts("correct");
  return MPI_Finalize();
}
