// Times a collective write of a 256 MiB array in blocks, from open to close, in the folder that TMPDIR names.
// Each line is: operation, the bytes in a block's row, microseconds, wrong results.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void measure(const char *path, const int sizes[3]) {
  int rank, ranks, grid[3] = {0}, subsizes[3], starts[3], count = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 3, grid);
  for (int d = 0, rest = rank; d < 3; d++) {
    subsizes[d] = sizes[d] / grid[d];
    starts[d] = rest % grid[d] * subsizes[d];
    count *= subsizes[d];
    rest /= grid[d];
  }
  double *values = malloc(count * sizeof *values), *next = values, value;
  for (int k = 0; k < subsizes[2]; k++)
    for (int j = 0; j < subsizes[1]; j++)
      for (int i = 0; i < subsizes[0]; i++)
        *next++ = starts[0] + i + sizes[0] * (starts[1] + j + sizes[1] * (starts[2] + k));
  MPI_Datatype block;
  MPI_Type_create_subarray(3, sizes, subsizes, starts, MPI_ORDER_FORTRAN, MPI_DOUBLE, &block);
  MPI_Type_commit(&block);

  MPI_File file;
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 0, MPI_DOUBLE, block, "native", MPI_INFO_NULL);
  MPI_File_write_all(file, values, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = MPI_Wtime() - start;

  if (rank == 0) {
    long wrong = 0;
    FILE *written = fopen(path, "rb");
    for (int i = 0; i < sizes[0] * sizes[1] * sizes[2]; i++)
      wrong += fread(&value, sizeof value, 1, written) != 1 || value != i;
    fclose(written);
    remove(path);
    printf("subarray-write %d %.0f %ld\n", subsizes[0] * (int)sizeof value, 1e6 * seconds, wrong);
  }
  free(values);
}

int main(int argc, char **argv) {
  char path[4096];
  MPI_Init(&argc, &argv);
  snprintf(path, sizeof path, "%s/rankyoke-bench.dat", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
  measure(path, (int[]){512, 256, 256});
  measure(path, (int[]){64, 1024, 512});
  return MPI_Finalize();
}
