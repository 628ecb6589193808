// Spans on the host, and traces of the library's own calls.
#define _GNU_SOURCE
#include <pthread.h>
#include <rankyoke.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static void span(const char *name) {
  ryk_trace_begin(name);
  ryk_trace_end();
}

static pthread_barrier_t all_inside;

static void *work(void *unused) {
  ryk_trace_begin("outer");
  pthread_barrier_wait(&all_inside);
  for (int i = 0; i < 1000; i++) span("inner");
  pthread_barrier_wait(&all_inside);
  ryk_trace_end();
  return unused;
}

static void leave(int signal) { exit(signal); }

static void *interrupt(void *thread) {
  usleep(100000);
  pthread_kill(*(pthread_t *)thread, SIGUSR1);
  return NULL;
}

static void with_messages(int argc, char **argv) {
  int rank;
  int size;
  int level;
  int word = 0;
  // With a second thread that might send, a wait is no proven deadlock.
  SCENARIO("exit-in-handler") ryk_init_thread(&argc, &argv, RYK_THREAD_MULTIPLE, &level);
  else ryk_init(&argc, &argv);
  ryk_comm_rank(RYK_COMM_WORLD, &rank);
  ryk_comm_size(RYK_COMM_WORLD, &size);
  ryk_barrier(RYK_COMM_WORLD);
  SCENARIO("ring") {
    ryk_trace_begin("compute");
    if (rank == 0) usleep(300000);
    ryk_trace_end();
    for (int lap = 0; lap < 200; lap++) {
      if (rank > 0) ryk_recv(&word, 1, RYK_INT, rank - 1, 0, RYK_COMM_WORLD, RYK_STATUS_IGNORE);
      ryk_send(&word, 1, RYK_INT, (rank + 1) % size, 0, RYK_COMM_WORLD);
      if (rank == 0) ryk_recv(&word, 1, RYK_INT, size - 1, 0, RYK_COMM_WORLD, RYK_STATUS_IGNORE);
    }
  }
  SCENARIO("poll")
    for (int i = 0; i < 1000000; i++) ryk_iprobe(0, 0, RYK_COMM_WORLD, &word, RYK_STATUS_IGNORE);
  SCENARIO("fail") {
    span("before");
    if (rank == 1) {
      usleep(300000);
      if (strcmp(argv[2], "kill") == 0) raise(SIGKILL);
      ryk_send(&word, 1, RYK_INT, 7, 0, RYK_COMM_WORLD);
    }
    ryk_recv(&word, 1, RYK_INT, 1, 0, RYK_COMM_WORLD, RYK_STATUS_IGNORE);
  }
  SCENARIO("exit-in-handler") {
    pthread_t self = pthread_self();
    pthread_t other;
    signal(SIGUSR1, leave);
    pthread_create(&other, NULL, interrupt, &self);
    ryk_probe(0, 0, RYK_COMM_WORLD, RYK_STATUS_IGNORE);
  }
  ryk_finalize();
  span("after finalize");
}

int main(int argc, char **argv) {
  SCENARIO("mpi") {
    with_messages(argc - 1, argv + 1);
    return 0;
  }
  SCENARIO("one") span("one");
  SCENARIO("threads") {
    pthread_t threads[4];
    pthread_barrier_init(&all_inside, NULL, COUNT(threads));
    for (int i = 0; i < COUNT(threads); i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
  }
  SCENARIO("names")
    for (int i = 2; i < argc; i++) span(argv[i]);
  SCENARIO("start") {
    span("before");
    ryk_trace_start(argv[2]);
    span("first");
    ryk_trace_stop();
    span("between");
    ryk_trace_start(argv[2]);
    span("again");
    ryk_trace_start(argv[3]);
    span("second");
  }
  SCENARIO("option") {
    ryk_set_option("trace", argv[2]);
    span("one");
  }
  SCENARIO("many") {
    long before = 0;
    for (int i = 0; i < 300000; i++) {
      if (i == 30000) before = status_field("VmRSS:");
      span("tiny");
    }
    CHECK(status_field("VmRSS:") - before < 4096);
  }
  SCENARIO("emptied") {
    span("one");
    CHECK(truncate(getenv("RYK_TRACE"), 0) == 0);
    for (int i = 0; i < 1000; i++) span("lost");
  }
  SCENARIO("fork") {
    int status;
    span("one");
    if (fork() == 0) exit(0);
    CHECK(wait(&status) > 0 && status == 0);
  }
  SCENARIO("hold") {
    span("one");
    puts("holding");
    fflush(stdout);
    getchar();
  }
  SCENARIO("unbegun") ryk_trace_end();
  SCENARIO("unended")
    for (int i = 0; i < 2000; i++) ryk_trace_begin("loop");
  SCENARIO("null") ryk_trace_begin(NULL);
  SCENARIO("bad-queue") ryk_trace_acc_begin("k", -5);
  SCENARIO("other-queue") {
    ryk_trace_acc_begin("k", 1);
    ryk_trace_acc_end(2);
  }
  SCENARIO("gate-twice") {
    ryk_trace_gate_close();
    ryk_trace_gate_close();
  }
  SCENARIO("gate-open") ryk_trace_gate_open();
  SCENARIO("no-gpu") ryk_trace_cuda_begin("k", NULL);
  CHECK(scenarios_run);
  puts("correct");
}
