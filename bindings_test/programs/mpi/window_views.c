// Creates many windows on one block from MPI_Alloc_mem, twice, and counts the other ranks' parts that rank 0 can load.
#include <mpi.h>

#include "../check.h"

enum { window_count = 2100, stride = 32 };

static int rank, size;
static MPI_Win windows[window_count];

// Each window is one int, which every rank adds to.
static void add_everywhere(MPI_Win win) {
  const int one = 1;
  MPI_Win_fence(0, win);
  for (int target = 0; target < size; target++) MPI_Accumulate(&one, 1, MPI_INT, target, 0, 1, MPI_INT, MPI_SUM, win);
  MPI_Win_fence(0, win);
}

static int count_mapped(int index) {
  int mapped = 0;
  for (int owner = 0; owner < size; owner++) {
    MPI_Aint bytes;
    int unit, *part;
    MPI_Win_shared_query(windows[index], owner, &bytes, &unit, &part);
    if (bytes == 0) continue;
    CHECK(*part == index * size + owner + size);
    mapped += owner != rank;
  }
  return mapped;
}

static void use_windows(int *block) {
  int mapped = 0;
  for (int i = 0; i < window_count; i++) {
    int *part = block + i * stride;
    *part = i * size + rank;
    MPI_Win_create(part, sizeof *part, sizeof *part, MPI_INFO_NULL, MPI_COMM_WORLD, &windows[i]);
    add_everywhere(windows[i]);
    CHECK(*part == i * size + rank + size);
    mapped += count_mapped(i);
  }
  for (int i = 0; i < window_count; i++) MPI_Win_free(&windows[i]);
  if (rank == 0) printf("%d of %d parts are mapped\n", mapped, window_count * (size - 1));
}

int main(int argc, char **argv) {
  int *block;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Alloc_mem(window_count * stride * sizeof *block, MPI_INFO_NULL, &block);
  use_windows(block);
  use_windows(block);
  MPI_Free_mem(block);
  return MPI_Finalize();
}
