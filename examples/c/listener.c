/* A thread sleeps in a probe and serves messages, until the main thread cancels it.
     rankyoke run -n 4 ./listener */
#include <pthread.h>
#include <rankyoke.h>
#include <stdio.h>

static ryk_token stop;

static void *serve(void *total) {
  for (;;) {
    int found, value;
    ryk_message message;
    ryk_mprobe_cancellable(RYK_ANY_SOURCE, 0, RYK_COMM_WORLD, stop, &found, &message, RYK_STATUS_IGNORE);
    if (!found) return NULL;
    ryk_mrecv(&value, 1, RYK_INT, &message, RYK_STATUS_IGNORE);
    *(int *)total += value;
  }
}

int main(int argc, char **argv) {
  int provided, rank, ranks, total = 0;
  pthread_t listener;
  ryk_init_thread(&argc, &argv, RYK_THREAD_MULTIPLE, &provided);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  ryk_comm_size(RYK_COMM_WORLD, &ranks);
  ryk_token_create(&stop);
  pthread_create(&listener, NULL, serve, &total);

  for (int other = 0; other < ranks; other++) ryk_ssend(&rank, 1, RYK_INT, other, 0, RYK_COMM_WORLD);
  ryk_barrier(RYK_COMM_WORLD);

  ryk_token_cancel(stop);
  pthread_join(listener, NULL);
  ryk_token_free(&stop);
  if (total != ranks * (ranks - 1) / 2) ryk_abort(RYK_COMM_WORLD, 1);
  if (rank == 0) puts("correct");
  return ryk_finalize();
}
