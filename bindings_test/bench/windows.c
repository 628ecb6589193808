// Times one-sided transfers from rank 0 to rank 1, each completed by a flush, in allocated windows, and in windows that
// are created on an array and on a block from MPI_Alloc_mem.
// Each line is: operation, bytes, microseconds, wrong results. The same source is built with each peer.
#include <mpi.h>

#include "../programs/check.h"

enum { largest = 1 << 20, most_doubles = largest / sizeof(double), target = 1 };
enum transfer { put, get, accumulate, fetch_and_add, transfers };
static const char *const transfer_names[] = {
    [put] = "put", [get] = "get", [accumulate] = "accumulate", [fetch_and_add] = "fetch-and-add"};

static double origin[most_doubles], fetched[most_doubles], created[most_doubles];

static void run(enum transfer transfer, int n, MPI_Win win) {
  if (transfer == put) MPI_Put(origin, n, MPI_DOUBLE, target, 0, n, MPI_DOUBLE, win);
  if (transfer == get) MPI_Get(fetched, n, MPI_DOUBLE, target, 0, n, MPI_DOUBLE, win);
  if (transfer == accumulate) MPI_Accumulate(origin, n, MPI_DOUBLE, target, 0, n, MPI_DOUBLE, MPI_SUM, win);
  if (transfer == fetch_and_add)
    MPI_Get_accumulate(origin, n, MPI_DOUBLE, fetched, n, MPI_DOUBLE, target, 0, n, MPI_DOUBLE, MPI_SUM, win);
  MPI_Win_flush(target, win);
}

// The first puts are a warm-up, and also give the target a known value.
static void measure(const char *flavor, enum transfer transfer, int n, MPI_Win win) {
  int turns = n * sizeof(double) < (64 << 10) ? 4000 : 200;
  for (int i = 0; i < turns / 4; i++) run(put, n, win);
  double start = MPI_Wtime();
  for (int i = 0; i < turns; i++) run(transfer, n, win);
  double microseconds = 1e6 * (MPI_Wtime() - start) / turns;

  memset(fetched, 0, n * sizeof *fetched);
  run(get, n, win);
  int copies = transfer == put || transfer == get ? 1 : turns + 1;
  long wrong = 0;
  for (int i = 0; i < n; i++) wrong += fetched[i] != copies * origin[i];
  printf("%s,%s %zu %.3f %ld\n", transfer_names[transfer], flavor, n * sizeof(double), microseconds, wrong);
}

// The target waits in MPI_Win_free, where a library that needs its help gets it.
static void measure_all(const char *flavor, MPI_Win win) {
  const int sizes[] = {8, 1 << 10, 64 << 10, largest};
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
    for (enum transfer transfer = put; transfer < transfers; transfer++)
      for (int i = 0; i < COUNT(sizes); i++) measure(flavor, transfer, sizes[i] / sizeof(double), win);
    MPI_Win_unlock(target, win);
  }
  MPI_Win_free(&win);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  for (int i = 0; i < most_doubles; i++) origin[i] = i + 1;
  MPI_Win win;
  double *allocated;
  MPI_Win_allocate(largest, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &allocated, &win);
  measure_all("allocated", win);
  MPI_Win_create(created, largest, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  measure_all("created", win);
  MPI_Alloc_mem(largest, MPI_INFO_NULL, &allocated);
  MPI_Win_create(allocated, largest, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  measure_all("alloc_mem", win);
  MPI_Free_mem(allocated);
  return MPI_Finalize();
}
