// With -DLIBRARY, a library that calls MPI, as a prebuilt HDF5 does.
// Otherwise a program that never calls it, and that opens the library that its argument names after MPI_Init.
#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>

#ifdef LIBRARY
int solver_size(MPI_Comm comm, int *size) { return MPI_Comm_size(comm, size); }
#else
int main(int argc, char **argv) {
  MPI_Init(NULL, NULL);
  if (argc > 1 && !dlopen(argv[1], RTLD_NOW)) return 99;
  return MPI_Finalize();
}
#endif
