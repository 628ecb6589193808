// Times the exact sum and dot product against plain loops, on one rank. Build with -O2.
#include <math.h>
#include <rankyoke.h>
#include <stdio.h>
#include <stdlib.h>

enum { longest = 10000000, repeats = 9 };
static double x[longest], y[longest];

__attribute__((noinline)) static double plain_sum(int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i];
  return sum;
}

__attribute__((noinline)) static double plain_dot(int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

static double exact_sum(int n) {
  double sum;
  ryk_sum_exact(x, n, &sum, RYK_COMM_SELF);
  return sum;
}

static double exact_dot(int n) {
  double sum;
  ryk_dot_exact(x, y, n, &sum, RYK_COMM_SELF);
  return sum;
}

// The best of the repeats, in nanoseconds an element.
static double timed(double (*volatile method)(int), int n) {
  double best = INFINITY;
  int turns = longest / n;
  for (int repeat = 0; repeat < repeats; repeat++) {
    double start = ryk_wtime();
    for (int turn = 0; turn < turns; turn++) method(n);
    best = fmin(best, ryk_wtime() - start);
  }
  return best * 1e9 / turns / n;
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    int exponents;
    double negative, zero;
  } data[] = {
      {.name = "one exponent", .exponents = 1},
      {.name = "60 exponents", .exponents = 60, .negative = 0.5},
      {.name = "2,000 exponents", .exponents = 2000, .negative = 0.5},
      {.name = "half zeros", .exponents = 60, .negative = 0.5, .zero = 0.5},
  };
  ryk_init(&argc, &argv);
  puts("| Values | Length | Plain sum, ns | Exact | Ratio | Plain dot, ns | Exact | Ratio |");
  puts("|---|--:|--:|--:|--:|--:|--:|--:|");
  for (size_t d = 0; d < sizeof data / sizeof *data; d++) {
    for (int i = 0; i < longest; i++) {
      int exponent = lrand48() % data[d].exponents - data[d].exponents / 2;
      double size = drand48() < data[d].zero ? 0 : ldexp(1 + drand48(), exponent);
      x[i] = drand48() < data[d].negative ? -size : size;
      y[i] = 1 + drand48();
    }
    for (int n = 1000; n <= longest; n *= 100) {
      double sum = timed(plain_sum, n);
      double sum_exact = timed(exact_sum, n);
      double dot = timed(plain_dot, n);
      double dot_exact = timed(exact_dot, n);
      printf("| %s | %d | %.2f | %.2f | %.1f | %.2f | %.2f | %.1f |\n", data[d].name, n, sum, sum_exact,
             sum_exact / sum, dot, dot_exact, dot_exact / dot);
    }
  }
  return ryk_finalize();
}
