// Times what watching adds to a call. Run it on one rank under rankyoke bind --stall. In alternate trials it makes the
// same calls through the preloaded layer and straight to the MPI.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { trials = 51, turns = 20000, window = 26 };

struct functions {
  __typeof__(MPI_Send) *send;
  __typeof__(MPI_Recv) *recv;
  __typeof__(MPI_Isend) *isend;
  __typeof__(MPI_Irecv) *irecv;
  __typeof__(MPI_Waitall) *waitall;
  __typeof__(MPI_Iprobe) *iprobe;
  __typeof__(MPI_Allreduce) *allreduce;
};

static struct functions functions_of(void *library) {
  return (struct functions){
      .send = dlsym(library, "MPI_Send"),
      .recv = dlsym(library, "MPI_Recv"),
      .isend = dlsym(library, "MPI_Isend"),
      .irecv = dlsym(library, "MPI_Irecv"),
      .waitall = dlsym(library, "MPI_Waitall"),
      .iprobe = dlsym(library, "MPI_Iprobe"),
      .allreduce = dlsym(library, "MPI_Allreduce"),
  };
}

static double in[window], out[window];
static MPI_Request requests[2 * window];
static MPI_Status statuses[2 * window];

// Each of these returns how many calls it has made.

static int message(const struct functions *f) {
  f->irecv(out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, requests);
  f->send(in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  f->waitall(1, requests, statuses);
  return 3;
}

static int wildcard(const struct functions *f) {
  f->isend(in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, requests);
  f->recv(out, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  f->waitall(1, requests, statuses);
  return 3;
}

static int halo(const struct functions *f) {
  for (int i = 0; i < window; i++) f->irecv(&out[i], 1, MPI_DOUBLE, 0, i, MPI_COMM_WORLD, &requests[i]);
  for (int i = 0; i < window; i++) f->isend(&in[i], 1, MPI_DOUBLE, 0, i, MPI_COMM_WORLD, &requests[window + i]);
  f->waitall(2 * window, requests, statuses);
  return 2 * window + 1;
}

static int probe(const struct functions *f) {
  int found;
  f->iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  return 1;
}

static int allreduce(const struct functions *f) {
  f->allreduce(in, out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return 1;
}

typedef int work(const struct functions *);

static double nanoseconds_a_call(work *run, const struct functions *f) {
  int calls = 0;
  double start = MPI_Wtime();
  while (calls < turns) calls += run(f);
  return 1e9 * (MPI_Wtime() - start) / calls;
}

static int by_value(const void *a, const void *b) {
  double difference = *(const double *)a - *(const double *)b;
  return (difference > 0) - (difference < 0);
}

static double median(double *times) {
  qsort(times, trials, sizeof *times, by_value);
  return times[trials / 2];
}

static void measure(const char *name, work *run, const struct functions *watched, const struct functions *direct) {
  double with[trials], without[trials];
  for (int i = 0; i < trials; i++) {
    with[i] = nanoseconds_a_call(run, watched);
    without[i] = nanoseconds_a_call(run, direct);
  }
  printf("| %s | %.0f | %.0f | %.0f |\n", name, median(without), median(with), median(with) - median(without));
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  // The layer leaves this function alone, so it shows where the MPI is.
  Dl_info mpi;
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Initialized"), &mpi);
  struct functions direct = functions_of(dlopen(mpi.dli_fname, RTLD_LAZY | RTLD_NOLOAD));
  struct functions watched = functions_of(RTLD_DEFAULT);
  if (watched.send == direct.send) {
    fputs("start this with rankyoke bind --stall 1h\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  puts("| Calls | Direct, ns a call | Watched | Added |\n|---|--:|--:|--:|");
  measure("Irecv, Send, Waitall", message, &watched, &direct);
  measure("Isend, Recv with wildcards, Waitall", wildcard, &watched, &direct);
  measure("26 Irecv, 26 Isend, Waitall", halo, &watched, &direct);
  measure("Iprobe", probe, &watched, &direct);
  measure("Allreduce", allreduce, &watched, &direct);
  MPI_Finalize();
  return 0;
}
