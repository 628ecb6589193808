// A thread that keeps calling enters Go without a crossing. These scenarios do all that could trip over that.
#define _GNU_SOURCE
#include <pthread.h>
#include <rankyoke.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "scenario.h"

#define WORLD RYK_COMM_WORLD

// This is longer than the library lets a resident thread stay away.
enum { long_pause_us = 120 * 1000 };

static int rank, size;

static void become_resident(void) {
  for (int i = 0; i < 100; i++) ryk_barrier(RYK_COMM_SELF);
}

// Leaves a description of each block in Go's heap, for the collector.
static void make_garbage(void) {
  enum { blocks = 2 << 10 };
  int displacements[blocks];
  for (int i = 0; i < blocks; i++) displacements[i] = 3 * i + i % 2;
  ryk_datatype type;
  ryk_type_create_indexed_block(blocks, 1, displacements, RYK_INT, &type);
  ryk_type_free(&type);
}

static void *collect_often(void *unused) {
  for (int i = 0; i < 1500; i++) make_garbage();
  return unused;
}

static void on_another_thread(void *(*run)(void *)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
  CHECK(pthread_join(thread, NULL) == 0);
}

// A round's garbage is hundreds of MiB. A collector that is short of CPU lets the heap grow for a while, so the proof
// is that some round adds little to the peak.
static bool garbage_is_reused(void) {
  enum { most_rounds = 6, little_kib = 50 << 10 };
  for (int round = 0; round < most_rounds; round++) {
    long peak = status_field("VmHWM:");
    become_resident();
    on_another_thread(collect_often);
    if (status_field("VmHWM:") - peak < little_kib) return true;
  }
  return false;
}

static void *end_as_resident(void *unused) {
  become_resident();
  return unused;
}

static void *fork_as_resident(void *unused) {
  become_resident();
  pid_t child = fork();
  // The child's only thread ends by returning.
  if (child == 0) return unused;
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  return unused;
}

static void exchange(int round) {
  int next = (rank + 1) % size;
  int previous = (rank + size - 1) % size;
  int sent = round * size + rank;
  int received = -1;
  ryk_request requests[2];
  ryk_irecv(&received, 1, RYK_INT, previous, 0, WORLD, &requests[0]);
  ryk_isend(&sent, 1, RYK_INT, next, 0, WORLD, &requests[1]);
  ryk_waitall(2, requests, RYK_STATUSES_IGNORE);
  CHECK(received == round * size + previous);
}

static void sum(int round) {
  long total = round;
  ryk_allreduce(RYK_IN_PLACE, &total, 1, RYK_LONG, RYK_SUM, WORLD);
  CHECK(total == (long)round * size);
}

// Each level is a call from a callback, and makes the goroutine's stack grow. A collection shrinks it again.
static void count_down(void *in, void *inout, int *count, ryk_datatype *type) {
  int *left = inout;
  (*left)--;
  if (*left > 0) ryk_reduce_local(in, inout, *count, *type, *(ryk_op *)in);
}

static void nest(void) {
  ryk_op op;
  int left = 100;
  ryk_op_create(count_down, 1, &op);
  ryk_reduce_local(&op, &left, 1, RYK_INT, op);
  ryk_op_free(&op);
  CHECK(left == 0);
}

static void call_from_a_coroutine(void) {
  static char stack[256 << 10];
  ucontext_t caller, coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, make_garbage, 0);
  swapcontext(&caller, &coroutine);
}

static void fail_and_go_on(void) {
  int value = 0;
  CHECK(ryk_send(&value, 1, RYK_INT, size, 0, WORLD) == RYK_ERR_RANK);
}

static atomic_long signals_handled;

static void handle_signal(int number) {
  volatile char frame[64 << 10];
  for (size_t i = 0; i < sizeof frame; i += 4096) frame[i] = number;
  signals_handled++;
}

// The ranks share a seed, so they take the same steps.
static void mix(uint64_t seed, int rounds) {
  for (int round = 0; round < rounds; round++) {
    uint32_t choice = next_random(&seed) % 1000;
    if (round % (rounds / 4) == 0) usleep(long_pause_us);
    if (choice < 2) call_from_a_coroutine();
    if (choice % 100 == 2) nest();
    if (choice % 100 == 3) fail_and_go_on();
    if (choice % 10 == 4) make_garbage();
    if (choice % 2 == 0) exchange(round);
    if (choice % 3 == 0) sum(round);
  }
}

static void stress(int with_second_thread) {
  const struct timeval interval = {.tv_usec = 300};
  ryk_comm_set_errhandler(WORLD, RYK_ERRORS_RETURN);
  signal(SIGALRM, handle_signal);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_interval = interval, .it_value = interval}, NULL);
  pthread_t thread;
  if (with_second_thread) CHECK(pthread_create(&thread, NULL, collect_often, NULL) == 0);
  mix(1, 8000);
  if (with_second_thread) CHECK(pthread_join(thread, NULL) == 0);
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  CHECK(signals_handled > 0);
}

int main(int argc, char **argv) {
  int threads = argc > 1 && strcmp(argv[1], "stress-with-threads") == 0;
  int provided;
  ryk_init_thread(&argc, &argv, threads ? RYK_THREAD_MULTIPLE : RYK_THREAD_SERIALIZED, &provided);
  ryk_comm_rank(WORLD, &rank);
  ryk_comm_size(WORLD, &size);

  SCENARIO("stress") stress(0);
  SCENARIO("stress-with-threads") stress(1);
  SCENARIO("collects-while-away") CHECK(garbage_is_reused());
  SCENARIO("threads-end") {
    for (int i = 0; i < 50; i++) on_another_thread(end_as_resident);
  }
  SCENARIO("forks") on_another_thread(fork_as_resident);
  SCENARIO("bad-buffer") {
    become_resident();
    int sink;
    ryk_sendrecv((void *)(uintptr_t)(1 << 20), 1, RYK_INT, 0, 0, &sink, 1, RYK_INT, 0, 0, RYK_COMM_SELF,
                 RYK_STATUS_IGNORE);
  }
  CHECK(scenarios_run == 1);
  sum(1);
  return ryk_finalize();
}
