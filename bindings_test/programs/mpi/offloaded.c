// An MPI program with an OpenACC kernel.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int sum = 0;
  MPI_Init(&argc, &argv);
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 1; i <= 100; i++) sum += i;
  printf("sum %d\n", sum);
  return MPI_Finalize();
}
