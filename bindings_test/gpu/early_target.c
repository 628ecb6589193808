// An OpenMP target program whose runtime starts CUDA before main, as LLVM's does.
#include <omp.h>
#include <rankyoke.h>
#include <stdio.h>

__attribute__((constructor)) static void start_runtime(void) { omp_get_num_devices(); }

int main(void) {
  ryk_placement me;
  ryk_bind_early(&me);
  int on_host;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  printf("local rank %d ran on the %s\n", me.local_rank, on_host ? "CPU" : "GPU");
  return 0;
}
