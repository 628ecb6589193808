/* An OpenMP target region runs on the GPU that binding chose, or on the CPU if the rank has none.
     rankyoke run -n 4 ./offload
     rankyoke run -n 4 --surplus host ./offload */
#include <omp.h>
#include <rankyoke.h>
#include <stdio.h>

enum { terms_per_rank = 100000 };

int main(int argc, char **argv) {
  int rank, size;
  ryk_placement me;
  ryk_init(&argc, &argv);
  ryk_bind(RYK_COMM_WORLD, &me);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  ryk_comm_size(RYK_COMM_WORLD, &size);

  // No region names a device: binding has made the rank's own the default.
  long first = (long)rank * terms_per_rank;
  long sum = 0;
#pragma omp target teams distribute parallel for map(tofrom : sum) reduction(+ : sum)
  for (long term = first; term < first + terms_per_rank; term++) sum += 2 * term + 1;

  int on_host;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  printf("rank %d ran its region on the %s\n", rank, on_host ? "CPU" : "GPU");

  // The first n odd numbers add up to n squared.
  long terms = (long)size * terms_per_rank;
  ryk_allreduce(RYK_IN_PLACE, &sum, 1, RYK_LONG, RYK_SUM, RYK_COMM_WORLD);
  if (sum != terms * terms || (me.gpu < 0 && !on_host)) ryk_abort(RYK_COMM_WORLD, 1);
  if (rank == 0) puts("correct");
  return ryk_finalize();
}
