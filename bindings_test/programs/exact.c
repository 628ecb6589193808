// Prints the exact sum and dot product of each pair of arrays in a file, which the ranks cut at random.
// With a second argument the arrays are in GPU memory.
#include <fenv.h>
#include <rankyoke.h>

#include "check.h"

static int rank, size;

struct share {
  int first, count;
};

// Every rank draws the same cuts.
static struct share draw_share(uint64_t *script, int n) {
  struct share own = {0};
  int at = 0;
  for (int r = 0; r < size; r++) {
    int count = r == size - 1 ? n - at : (int)(next_random(script) % (n - at + 1));
    if (r == rank) own = (struct share){.first = at, .count = count};
    at += count;
  }
  return own;
}

// Checks that every rank has the same bits, and prints them once.
static void print_results(const double results[2]) {
  uint64_t own[2], first_ranks[2];
  memcpy(own, results, sizeof own);
  memcpy(first_ranks, results, sizeof own);
  ryk_bcast(first_ranks, 2, RYK_UINT64_T, 0, RYK_COMM_WORLD);
  CHECK(own[0] == first_ranks[0] && own[1] == first_ranks[1]);
  if (rank == 0) printf("%016lX %016lX\n", own[0], own[1]);
}

static void run_case(FILE *cases, int n, struct share own, int on_gpu) {
  size_t bytes = 2 * n * sizeof(double);
  double *values = malloc(bytes + 1);
  CHECK(fread(values, 1, bytes, cases) == bytes);
  double *x = values;
  if (on_gpu && n > 0) {
    x = ryk_acc_malloc(bytes);
    ryk_acc_memcpy_to_device(x, values, bytes);
  }
  double *y = x + n;
  double results[2];
  ryk_sum_exact(own.count ? x + own.first : NULL, own.count, &results[0], RYK_COMM_WORLD);
  ryk_dot_exact(x + own.first, y + own.first, own.count, &results[1], RYK_COMM_WORLD);
  print_results(results);
  if (x != values) ryk_acc_free(x);
  free(values);
}

static void make_mistakes(void) {
  double one = 1, untouched = 7;
  ryk_comm_set_errhandler(RYK_COMM_WORLD, RYK_ERRORS_RETURN);
  CHECK(ryk_sum_exact(&one, -1, &untouched, RYK_COMM_WORLD) == RYK_ERR_COUNT);
  CHECK(ryk_dot_exact(&one, NULL, 1, &untouched, RYK_COMM_WORLD) == RYK_ERR_BUFFER);
  CHECK(ryk_sum_exact(&one, 1, NULL, RYK_COMM_WORLD) == RYK_ERR_ARG && untouched == 7);
}

int main(int argc, char **argv) {
  ryk_init(&argc, &argv);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  ryk_comm_size(RYK_COMM_WORLD, &size);
  int on_gpu = argc > 2;
  if (on_gpu) ryk_acc_init(ryk_acc_device_nvidia);
  // The results must not depend on this.
  fesetround(FE_UPWARD);
  uint64_t script = size;
  FILE *cases = fopen(argv[1], "r");
  int n;
  while (fread(&n, sizeof n, 1, cases) == 1) run_case(cases, n, draw_share(&script, n), on_gpu);
  fclose(cases);
  make_mistakes();
  return ryk_finalize();
}
