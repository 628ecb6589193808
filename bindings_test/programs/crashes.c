// Works for a while, then crashes or is stopped by its own signal handler.
#include <rankyoke.h>
#include <signal.h>
#include <unistd.h>

#include "scenario.h"

// The library wraps the C library's other ways to install a handler, and not this one.
extern int __sigaction(int, const struct sigaction *, struct sigaction *);

static int *volatile nowhere = (int *)8192;
static volatile int total;

__attribute__((noinline)) static void crash(void) { *nowhere = 1; }

static void crashing_op(void *in, void *inout, int *count, ryk_datatype *type) {
  (void)in;
  (void)inout;
  (void)count;
  (void)type;
  crash();
}

__attribute__((noinline)) static void steps(void) {
  for (int i = 0; i < 200; i++) {
    int sum = 1;
    ryk_allreduce(RYK_IN_PLACE, &sum, 1, RYK_INT, RYK_SUM, RYK_COMM_WORLD);
    total += sum;
  }
}

static void aborts(int number) { ryk_abort(RYK_COMM_WORLD, number); }

static void calls(int number) {
  (void)number;
  ryk_barrier(RYK_COMM_SELF);
}

// The signal comes again until it has found the program inside a call.
static void interrupt_calls_with(void (*handler)(int)) {
  signal(SIGALRM, handler);
  ualarm(10000, 10000);
  for (;;) ryk_barrier(RYK_COMM_WORLD);
}

int main(int argc, char **argv) {
  int in = 0;
  int inout = 0;
  ryk_op op;
  ryk_init(&argc, &argv);
  ryk_op_create(crashing_op, 1, &op);
  // Go's threads finish starting, so that a debugger stops none with a lock held.
  usleep(20000);
  steps();
  SCENARIO("own-code") crash();
  SCENARIO("callback") ryk_reduce_local(&in, &inout, 1, RYK_INT, op);
  SCENARIO("query") ryk_comm_rank(RYK_COMM_WORLD, nowhere);
  SCENARIO("value-as-output") ryk_comm_rank(RYK_COMM_WORLD, (int *)(uintptr_t)argc);
  SCENARIO("abort") abort();
  SCENARIO("handler-aborts") interrupt_calls_with(aborts);
  SCENARIO("handler-calls") interrupt_calls_with(calls);
  SCENARIO("unseen-handler") {
    // What such a handler does to Go is a matter of chance, so a bad address stands in for the damage.
    __sigaction(SIGUSR1, &(struct sigaction){.sa_handler = calls}, NULL);
    ryk_reduce_local(nowhere, &inout, 1, RYK_INT, RYK_SUM);
  }
  CHECK(scenarios_run == 1);
  return ryk_finalize();
}
