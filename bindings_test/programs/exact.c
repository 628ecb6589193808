// Prints the exact sum and dot product of the two arrays in a file, which the ranks cut at random.
#include <fenv.h>
#include <rankyoke.h>

#include "check.h"

#define WORLD RYK_COMM_WORLD

int main(int argc, char **argv) {
  int rank, size, n;
  ryk_init(&argc, &argv);
  ryk_comm_rank(WORLD, &rank);
  ryk_comm_size(WORLD, &size);
  fesetround(FE_UPWARD);
  uint64_t script = size;
  FILE *cases = fopen(argv[1], "r");
  while (fread(&n, sizeof n, 1, cases) == 1) {
    double *x = malloc(2 * n * sizeof *x + 1), *y = x + n, results[2];
    CHECK((int)fread(x, sizeof *x, 2 * n, cases) == 2 * n);
    int first = 0, count = 0;
    for (int r = 0, at = 0, share; r < size; r++, at += share) {
      share = r == size - 1 ? n - at : (int)(next_random(&script) % (n - at + 1));
      if (r == rank) first = at, count = share;
    }
    ryk_sum_exact(count ? x + first : NULL, count, &results[0], WORLD);
    ryk_dot_exact(x + first, y + first, count, &results[1], WORLD);
    uint64_t own[2], first_ranks[2];
    memcpy(own, results, sizeof own), memcpy(first_ranks, results, sizeof own);
    ryk_bcast(first_ranks, 2, RYK_UINT64_T, 0, WORLD);
    CHECK(own[0] == first_ranks[0] && own[1] == first_ranks[1]);
    if (rank == 0) printf("%016lX %016lX\n", own[0], own[1]);
    free(x);
  }
  fclose(cases);

  double one = 1, untouched = 7;
  ryk_comm_set_errhandler(WORLD, RYK_ERRORS_RETURN);
  CHECK(ryk_sum_exact(&one, -1, &untouched, WORLD) == RYK_ERR_COUNT);
  CHECK(ryk_dot_exact(&one, NULL, 1, &untouched, WORLD) == RYK_ERR_BUFFER);
  CHECK(ryk_sum_exact(&one, 1, NULL, WORLD) == RYK_ERR_ARG && untouched == 7);
  return ryk_finalize();
}
