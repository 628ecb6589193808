/* The heat equation on the unit square, each rank taking a strip on its own GPU, or on the CPU if it has none.
   The start is sin(pi x) sin(pi y), which decays as exp(-2 pi^2 t).
     rankyoke run -n 4 ./heat [POINTS [STEPS]] */
#include <math.h>
#include <openacc.h>
#include <rankyoke.h>
#include <stdio.h>
#include <stdlib.h>

static const double courant = 0.2;

static double exact(int x, int y, int steps, double h) {
  return exp(-2 * M_PI * M_PI * steps * courant * h * h) * sin(M_PI * x * h) * sin(M_PI * y * h);
}

/* The halos go straight from one GPU array to another. */
static void shift_row(double *from, int dest, double *to, int source, int width) {
#pragma acc host_data use_device(from, to)
  ryk_sendrecv(from, width, RYK_DOUBLE, dest, 0, to, width, RYK_DOUBLE, source, 0, RYK_COMM_WORLD, RYK_STATUS_IGNORE);
}

/* Returns the largest change. */
static double advance(double *restrict u, double *restrict change, int width, int rows) {
  double largest = 0;
#pragma acc parallel loop collapse(2) reduction(max : largest) \
    present(u[0:width * (rows + 2)], change[0:width * (rows + 2)])
  for (int y = 1; y <= rows; y++)
    for (int x = 1; x < width - 1; x++) {
      int at = y * width + x;
      change[at] = courant * (u[at - 1] + u[at + 1] + u[at - width] + u[at + width] - 4 * u[at]);
      if (fabs(change[at]) > largest) largest = fabs(change[at]);
    }
#pragma acc parallel loop collapse(2) present(u[0:width * (rows + 2)], change[0:width * (rows + 2)])
  for (int y = 1; y <= rows; y++)
    for (int x = 1; x < width - 1; x++) u[y * width + x] += change[y * width + x];
  return largest;
}

int main(int argc, char **argv) {
  int rank, ranks, on_gpus;
  ryk_init(&argc, &argv);
  ryk_bind(RYK_COMM_WORLD, NULL);
  ryk_acc_init(ryk_acc_device_default);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  ryk_comm_size(RYK_COMM_WORLD, &ranks);

  int n = argc > 1 ? atoi(argv[1]) : 255, steps = argc > 2 ? atoi(argv[2]) : 1000;
  if (n < ranks) n = ranks;
  int first = rank * n / ranks, rows = (rank + 1) * n / ranks - first, width = n + 2, cells = width * (rows + 2);
  int below = rank > 0 ? rank - 1 : RYK_PROC_NULL, above = rank < ranks - 1 ? rank + 1 : RYK_PROC_NULL;
  double h = 1.0 / (n + 1), residual, error = 0;
  double *u = calloc(cells, sizeof *u), *change = calloc(cells, sizeof *change);
  for (int y = 1; y <= rows; y++)
    for (int x = 1; x <= n; x++) u[y * width + x] = exact(x, first + y, 0, h);

#pragma acc parallel num_gangs(1) copyout(on_gpus)
  on_gpus = !acc_on_device(acc_device_host);

#pragma acc data copy(u[0:cells], change[0:cells])
  for (int step = 0; step < steps; step++) {
    shift_row(u + width, below, u + (rows + 1) * width, above, width);
    shift_row(u + rows * width, above, u, below, width);
    double largest = advance(u, change, width, rows);
    ryk_allreduce(RYK_IN_PLACE, &largest, 1, RYK_DOUBLE, RYK_MAX, RYK_COMM_WORLD);
    if (largest > 1) ryk_abort(RYK_COMM_WORLD, 1); /* unstable */
  }
  /* A plain sum would differ in its last digits from one number of ranks to another. */
  ryk_dot_exact(change, change, cells, &residual, RYK_COMM_WORLD);

  for (int y = 1; y <= rows; y++)
    for (int x = 1; x <= n; x++) error = fmax(error, fabs(u[y * width + x] - exact(x, first + y, steps, h)));
  ryk_allreduce(RYK_IN_PLACE, &error, 1, RYK_DOUBLE, RYK_MAX, RYK_COMM_WORLD);
  ryk_allreduce(RYK_IN_PLACE, &on_gpus, 1, RYK_INT, RYK_SUM, RYK_COMM_WORLD);
  if (rank == 0) {
    printf("heat: %d points a side, %d steps, %d ranks, %d on GPUs\n", n, steps, ranks, on_gpus);
    printf("residual %.16E, error against the analytic solution %.3E\n", sqrt(residual), error);
  }
  /* The scheme is of second order. */
  if (!(error < h * h) || !isfinite(residual)) ryk_abort(RYK_COMM_WORLD, 1);
  if (rank == 0) puts("correct");
  free(u);
  free(change);
  return ryk_finalize();
}
