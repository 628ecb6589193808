// Preloaded into Open MPI's ranks, this makes a file named "fence" when MPI_Finalize enters the launcher's barrier.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

typedef int fence(const void *, size_t, const void *, size_t, void *, void *);

int PMIx_Fence_nb(const void *ranks, size_t rank_count, const void *info, size_t info_count, void *done, void *data) {
  int (*ask_finalized)(int *) = dlsym(RTLD_DEFAULT, "PMPI_Finalized");
  int finalized;
  ask_finalized(&finalized);
  if (finalized) fclose(fopen("fence", "w"));
  fence *next = dlsym(dlopen("libpmix.so.2", RTLD_LAZY), "PMIx_Fence_nb");
  return next(ranks, rank_count, info, info_count, done, data);
}
