// An MPI program with an OpenACC kernel, and an unused function that mentions a call that we lack.
#include <mpi.h>
#include <stdio.h>

#ifdef ONE_SIDED
void unused(MPI_Win *window) { MPI_Win_free(window); }
#endif

int main(int argc, char **argv) {
  int sum = 0;
  MPI_Init(&argc, &argv);
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 1; i <= 100; i++) sum += i;
  printf("sum %d\n", sum);
  return MPI_Finalize();
}
