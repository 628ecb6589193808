// What a trace costs: the least of five timings of a call that does nothing. Run it with RYK_TRACE and without.
#include <rankyoke.h>
#include <stdio.h>

int main(int argc, char **argv) {
  enum { calls = 200000 };
  double best = 1e9;
  ryk_init(&argc, &argv);
  for (int round = 0; round < 5; round++) {
    double start = ryk_wtime();
    for (int i = 0; i < calls; i++) ryk_send(&i, 1, RYK_INT, RYK_PROC_NULL, 0, RYK_COMM_WORLD);
    double taken = ryk_wtime() - start;
    best = taken < best ? taken : best;
  }
  printf("%.1f ns a call\n", 1e9 * best / calls);
  return ryk_finalize();
}
