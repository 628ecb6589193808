// Links no MPI, and opens a library that does, privately, as Python opens mpi4py. It runs that library's main.
#include <dlfcn.h>

#include "../check.h"

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  CHECK(library);
  int (*its_main)(int, char **) = dlsym(library, "main");
  return its_main(argc - 1, argv + 1);
}
