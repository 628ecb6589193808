// Prints the exact sum and dot product of the two arrays in a file, which the ranks cut at random.
// With a second argument the arrays are in GPU memory.
#include <fenv.h>
#include <rankyoke.h>

#include "check.h"

#define WORLD RYK_COMM_WORLD

int main(int argc, char **argv) {
  int rank, size, n;
  ryk_init(&argc, &argv);
  ryk_comm_rank(WORLD, &rank);
  ryk_comm_size(WORLD, &size);
  if (argc > 2) ryk_acc_init(ryk_acc_device_nvidia);
  fesetround(FE_UPWARD);
  uint64_t script = size;
  FILE *cases = fopen(argv[1], "r");
  while (fread(&n, sizeof n, 1, cases) == 1) {
    double *x = malloc(2 * n * sizeof *x + 1), results[2];
    CHECK((int)fread(x, sizeof *x, 2 * n, cases) == 2 * n);
    int first = 0, count = 0;
    for (int r = 0, at = 0, share; r < size; r++, at += share) {
      share = r == size - 1 ? n - at : (int)(next_random(&script) % (n - at + 1));
      if (r == rank) first = at, count = share;
    }
    double *given = x;
    if (argc > 2 && n > 0) ryk_acc_memcpy_to_device(given = ryk_acc_malloc(2 * n * sizeof *x), x, 2 * n * sizeof *x);
    ryk_sum_exact(count ? given + first : NULL, count, &results[0], WORLD);
    ryk_dot_exact(given + first, given + n + first, count, &results[1], WORLD);
    if (given != x) ryk_acc_free(given);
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
