// Writes a table through parallel HDF5, each rank its own columns, and reads it back whole.
#include <hdf5.h>

#include "../check.h"

enum { rows = 16, columns = 12 };

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
  H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
  hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(layout, 2, (hsize_t[]){8, 4});

  const hsize_t start[] = {0, rank * (columns / size)}, share[] = {rows, columns / size};
  int values[rows * columns];
  for (hsize_t i = 0; i < rows * share[1]; i++) values[i] = i / share[1] * 100 + start[1] + i % share[1];
  hid_t file = H5Fcreate(argv[1], H5F_ACC_TRUNC, H5P_DEFAULT, access);
  hid_t in_file = H5Screate_simple(2, (hsize_t[]){rows, columns}, NULL);
  hid_t table = H5Dcreate2(file, "table", H5T_NATIVE_INT, in_file, H5P_DEFAULT, layout, H5P_DEFAULT);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, share, NULL);
  CHECK(H5Dwrite(table, H5T_NATIVE_INT, H5Screate_simple(2, share, NULL), in_file, transfer, values) >= 0);
  CHECK(H5Dclose(table) >= 0 && H5Fclose(file) >= 0);

  file = H5Fopen(argv[1], H5F_ACC_RDONLY, access);
  table = H5Dopen2(file, "table", H5P_DEFAULT);
  CHECK(H5Dread(table, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, transfer, values) >= 0);
  CHECK(H5Dclose(table) >= 0 && H5Fclose(file) >= 0);
  for (int i = 0; i < rows * columns; i++) CHECK(values[i] == i / columns * 100 + i % columns);
  if (rank == 0) printf("%d ranks wrote %016llx\n", size, (unsigned long long)digest(values, sizeof values));
  return MPI_Finalize();
}
