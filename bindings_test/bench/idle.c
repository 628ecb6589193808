// The share of a core that the library's own threads take, beside a program that calls it at various intervals.
#define _GNU_SOURCE
#include <rankyoke.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static double used(clockid_t clock) {
  struct timespec t;
  clock_gettime(clock, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double used_by_other_threads(void) { return used(CLOCK_PROCESS_CPUTIME_ID) - used(CLOCK_THREAD_CPUTIME_ID); }

int main(int argc, char **argv) {
  const int pauses_us[] = {0, 1000, 20000, 1000000}, seconds = 5;
  int rank;
  ryk_init(&argc, &argv);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  for (size_t i = 0; i < sizeof pauses_us / sizeof *pauses_us; i++) {
    double start = ryk_wtime(), before = used_by_other_threads(), elapsed = 0;
    while (elapsed < seconds) {
      if (rank == 0 && pauses_us[i]) usleep(pauses_us[i]); // the other ranks wait inside the call
      elapsed = ryk_wtime() - start;
      ryk_allreduce(RYK_IN_PLACE, &elapsed, 1, RYK_DOUBLE, RYK_MAX, RYK_COMM_WORLD);
    }
    double share = (used_by_other_threads() - before) / elapsed;
    printf("rank %d, pauses of %d us: %.3f%% of a core\n", rank, pauses_us[i], 100 * share);
  }
  return ryk_finalize();
}
