// Times one library with buffers in GPU memory, with and without a kernel on every rank between calls.
// Each line is: operation, bytes, microseconds on the slowest rank, wrong results.
#include <mpi.h>

#include "../programs/gpu_memory.h"

enum { largest = 64 << 20, trials = 3 };
static int rank, ranks;
static double *in, *out, *host;
static void *kernel;

static const char ptx[] = ".version 4.0\n.target sm_30\n.address_size 64\n.visible .entry nothing() { ret; }";

static void compute(void) {
  CHECK(CU("cuLaunchKernel", kernel, 1, 1, 1, 32, 1, 1, 0L, NULL, NULL, NULL) == 0);
  CHECK(CU("cuStreamSynchronize", NULL) == 0);
}

static void allreduce(int count) { MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); }

static void pingpong(int count) {
  if (rank == 0) MPI_Send(in, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
  if (rank < 2) MPI_Recv(out, count, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(in, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

static double input(int of, int i, int trial) { return i % 1000 + trial + of; }

static long count_wrong(void (*operation)(int), int count, int trial) {
  if (operation == pingpong && rank > 1) return 0;
  from_gpu(host, out, count * sizeof *out);
  long wrong = 0;
  for (int i = 0; i < count; i++) {
    double sum = input(0, i, trial) * ranks + ranks * (ranks - 1) / 2;
    wrong += host[i] != (operation == pingpong ? input(1 - rank, i, trial) : sum);
  }
  return wrong;
}

// Each trial has new data, and every element of its last result is checked.
static void measure(const char *name, void (*operation)(int), int count, int with_kernel) {
  double best = 1e99, ways = operation == pingpong ? 2 : 1;
  long wrong = 0;
  for (int trial = 0, turns = 2; trial <= trials; trial++) {
    for (int i = 0; i < count; i++) host[i] = input(rank, i, trial);
    to_gpu(in, host, count * sizeof *in);
    MPI_Barrier(MPI_COMM_WORLD);
    double time = MPI_Wtime();
    for (int turn = 0; turn < turns; turn++) {
      if (with_kernel) compute();
      operation(count);
    }
    time = (MPI_Wtime() - time) / turns;
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    wrong += count_wrong(operation, count, trial);
    if (trial > 0 && time < best) best = time;
    turns = 1 + 0.03 / time;
  }
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%s%s %zu %.3f %ld\n", name, with_kernel ? "+kernel" : "", count * sizeof *in, 1e6 * best / ways, wrong);
}

int main(int argc, char **argv) {
  void *module;
  start_gpu();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  CHECK(CU("cuModuleLoadData", &module, ptx) == 0);
  CHECK(CU("cuModuleGetFunction", &kernel, module, "nothing") == 0);
  in = gpu_alloc(device_memory, largest);
  out = gpu_alloc(device_memory, largest);
  host = malloc(largest);
  for (int with_kernel = 0; with_kernel < 2; with_kernel++)
    for (int i = 0; i < 3; i++) {
      int count = (int[]){8, 1 << 20, largest}[i] / sizeof *in;
      measure("allreduce", allreduce, count, with_kernel);
      measure("ping-pong", pingpong, count, with_kernel);
    }
  return MPI_Finalize();
}
