/* Monte Carlo pi. Every batch is reduced with no barrier, and the root's memory stays bounded
   however far the others run ahead.
     rankyoke run -n 4 ./pi */
#include <math.h>
#include <rankyoke.h>
#include <stdio.h>
#include <stdlib.h>

enum { batches = 1000, darts = 1000 };

int main(int argc, char **argv) {
  int rank, ranks;
  long hits = 0;
  ryk_init(&argc, &argv);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  ryk_comm_size(RYK_COMM_WORLD, &ranks);

  srand48(rank + 1);
  for (int batch = 0; batch < batches; batch++) {
    long mine = 0, all = 0;
    for (int dart = 0; dart < darts; dart++) mine += hypot(drand48(), drand48()) < 1;
    ryk_reduce(&mine, &all, 1, RYK_LONG, RYK_SUM, 0, RYK_COMM_WORLD);
    hits += all;
  }

  if (rank == 0) {
    double thrown = (double)batches * darts * ranks;
    double estimate = 4 * hits / thrown;
    double deviation = sqrt(M_PI * (4 - M_PI) / thrown);
    printf("pi is about %.5f, give or take %.5f\n", estimate, deviation);
    if (fabs(estimate - M_PI) > 5 * deviation) ryk_abort(RYK_COMM_WORLD, 1);
    puts("correct");
  }
  return ryk_finalize();
}
