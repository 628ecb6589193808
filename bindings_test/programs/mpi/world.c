// Says which MPI it runs on, and in how large a world. Rank 0 first runs any argument as a command.
// With -DOPENER it only opens the library that its argument names, and runs the main of that.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPENER
int main(int argc, char **argv) {
  void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
  if (!library) return 99;
  int (*run)(int, char **) = dlsym(library, "main");
  // An MPI library has no main, and is asked for its version alone.
  int (*get_version)(char *, int *) = dlsym(library, "MPI_Get_library_version");
  if (run) return run(argc - 1, argv + 1);
  static char version[8192];
  get_version(version, &(int){0});
  puts(strtok(version, " "));
  return 0;
}
#else
#include <mpi.h>

int main(int argc, char **argv) {
  static char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int rank, size, length;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Get_library_version(version, &length);
  if (argc > 1 && rank == 0 && system(argv[1]) != 0) return 99;
  int counted = 1;
  MPI_Allreduce(MPI_IN_PLACE, &counted, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d of %d on %s\n", counted, size, strtok(version, " "));
  return MPI_Finalize();
}
#endif
