// Collectives that are large enough for NCCL, with each rank on a GPU of its own. The scenarios check themselves.
#include <mpi.h>
#include <pthread.h>

#include "../gpu_memory.h"
#include "../scenario.h"

enum { large = 1 << 16, small = large - 1 };
static int rank, ranks;

// Runs a sum and checks it, and that the thread has the same context afterwards.
static void sum_on(MPI_Comm comm, int count) {
  int size;
  MPI_Comm_size(comm, &size);
  int *values = gpu_sequence(count, 1);
  void *before = current_context();
  MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT, MPI_SUM, comm);
  CHECK(current_context() == before);
  expect_sequence(values, count, size, size);
  gpu_free(device_memory, values);
}

static void every_kind(void) {
  int *in = gpu_sequence(large * ranks, rank);
  int *out = gpu_sequence(large * ranks, -1);
  int rank_sum = ranks * (ranks - 1) / 2;
  MPI_Allreduce(in, out, large, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  expect_sequence(out, large, ranks - 1, 1);
  MPI_Reduce(in, out, large, MPI_INT, MPI_SUM, 1, MPI_COMM_WORLD);
  if (rank == 1) expect_sequence(out, large, rank_sum, ranks);
  MPI_Reduce_scatter_block(in, out, large, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  expect_sequence(out, large, rank * large, 1);
  MPI_Allgather(in, large, MPI_INT, out, large, MPI_INT, MPI_COMM_WORLD);
  for (int from = 0; from < ranks; from++) expect_sequence(out + from * large, large, from, 1);
  MPI_Alltoall(in, large, MPI_INT, out, large, MPI_INT, MPI_COMM_WORLD);
  for (int from = 0; from < ranks; from++) expect_sequence(out + from * large, large, from + rank * large, 1);
  MPI_Bcast(in, large, MPI_INT, 1, MPI_COMM_WORLD);
  expect_sequence(in, large, 1, 1);
}

static void in_place(void) {
  int *values = gpu_sequence(large * ranks, rank);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_INT, values, large, MPI_INT, MPI_COMM_WORLD);
  for (int from = 0; from < ranks; from++) expect_sequence(values + from * large, large, from * (large + 1), 1);
  MPI_Reduce(rank == 2 ? MPI_IN_PLACE : values, values, large, MPI_INT, MPI_SUM, 2, MPI_COMM_WORLD);
  expect_sequence(values, large, 0, rank == 2 ? ranks : 1);

  static double reals[large];
  for (int i = 0; i < large; i++) reals[i] = i + 0.5;
  double *on_gpu = gpu_alloc(device_memory, sizeof reals);
  to_gpu(on_gpu, reals, sizeof reals);
  MPI_Allreduce(MPI_IN_PLACE, on_gpu, large, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  from_gpu(reals, on_gpu, sizeof reals);
  for (int i = 0; i < large; i++) CHECK(reals[i] == ranks * (i + 0.5));
}

static MPI_Comm duplicate(void) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  return comm;
}

// Three ranks have six orders, and each needs its own communicator of NCCL's.
static void six_orders(int free_each) {
  for (int order = 0; order < 6; order++) {
    MPI_Comm comm;
    int place = (rank + order) % ranks;
    MPI_Comm_split(MPI_COMM_WORLD, 0, order < 3 ? place : ranks - place, &comm);
    sum_on(comm, large);
    if (free_each) MPI_Comm_free(&comm);
  }
}

// Rank 0 frees a communicator before a collective on its twin, and the others after it.
static void free_out_of_step(void) {
  MPI_Comm first = duplicate();
  MPI_Comm second = duplicate();
  sum_on(first, large);
  if (rank == 0) MPI_Comm_free(&first);
  sum_on(second, large);
  if (rank != 0) MPI_Comm_free(&first);
  sum_on(second, large);
}

static void *keep_summing(void *comm) {
  start_gpu();
  for (int turn = 0; turn < 20; turn++) sum_on(*(MPI_Comm *)comm, large);
  return NULL;
}

static void threads(void) {
  pthread_t thread[3];
  MPI_Comm comms[COUNT(thread)];
  sum_on(MPI_COMM_WORLD, large);
  for (int i = 0; i < COUNT(thread); i++) comms[i] = duplicate();
  for (int i = 0; i < COUNT(thread); i++) CHECK(pthread_create(&thread[i], NULL, keep_summing, &comms[i]) == 0);
  for (int i = 0; i < COUNT(thread); i++) CHECK(pthread_join(thread[i], NULL) == 0);
}

// The program works in a context of its own, as libgomp does. Its buffer is there, or else in the primary one.
static void own_context(int buffer_in_primary) {
  void *own;
  int *values = buffer_in_primary ? gpu_sequence(large, 1) : NULL;
  CHECK(CU("cuCtxCreate_v2", &own, 0, 0) == 0);
  if (!values) values = gpu_sequence(large, 1);
  MPI_Allreduce(MPI_IN_PLACE, values, large, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK(current_context() == own);
  expect_sequence(values, large, ranks, ranks);
  MPI_Finalize();
  CHECK(current_context() == own);
}

static void resets(void) {
  for (int turn = 0; turn < 2; turn++) {
    sum_on(MPI_COMM_WORLD, large);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(CU("cuDevicePrimaryCtxReset_v2", 0) == 0);
    start_gpu();
  }
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  const char *scenario = argv[1];
  int level;
  MPI_Init_thread(&argc, &argv, strcmp(scenario, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  start_gpu();
  SCENARIO("every-kind") every_kind();
  SCENARIO("in-place") in_place();
  SCENARIO("small") sum_on(MPI_COMM_WORLD, small);
  SCENARIO("duplicates") for (int i = 0; i < 6; i++) sum_on(duplicate(), large);
  SCENARIO("kept") six_orders(0);
  SCENARIO("freed") six_orders(1);
  SCENARIO("out-of-step") free_out_of_step();
  SCENARIO("threads") threads();
  SCENARIO("own-context") own_context(0);
  SCENARIO("beside-primary") own_context(1);
  SCENARIO("resets") resets();
  CHECK(scenarios_run);
  int finalized;
  MPI_Finalized(&finalized);
  if (!finalized) MPI_Finalize();
  if (rank == 0) puts("correct");
}
