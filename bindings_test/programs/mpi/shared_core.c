// Threads on one core wrongly share a communicator's collectives. With one rank, none of them ever has to wait.
#define _GNU_SOURCE
#include <mpi.h>
#include <pthread.h>
#include <sched.h>

#include "../check.h"

enum { thread_count = 4 };

static pthread_barrier_t start;

static void *meet_often(void *unused) {
  pthread_barrier_wait(&start);
  for (int i = 0; i < 100; i++) MPI_Barrier(MPI_COMM_WORLD);
  return unused;
}

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  cpu_set_t one_core;
  CPU_ZERO(&one_core);
  CPU_SET(sched_getcpu(), &one_core);
  CHECK(sched_setaffinity(0, sizeof one_core, &one_core) == 0);

  pthread_t threads[thread_count];
  pthread_barrier_init(&start, NULL, thread_count);
  for (int i = 0; i < thread_count; i++) CHECK(pthread_create(&threads[i], NULL, meet_often, NULL) == 0);
  for (int i = 0; i < thread_count; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  return MPI_Finalize();
}
