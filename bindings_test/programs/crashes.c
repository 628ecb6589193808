// Works for a while, then crashes or is stopped by its own signal handler.
#include <rankyoke.h>
#include <signal.h>
#include <unistd.h>

#include "check.h"

static int *volatile nowhere = (int *)8192;
static volatile int total;

__attribute__((noinline)) static void crash(void) { *nowhere = 1; }

static void crashing_op(void *in, void *inout, int *count, ryk_datatype *type) {
  (void)in, (void)inout, (void)count, (void)type;
  crash();
}

__attribute__((noinline)) static void steps(void) {
  for (int i = 0, one = 1, sum; i < 200; i++) {
    ryk_allreduce(&one, &sum, 1, RYK_INT, RYK_SUM, RYK_COMM_WORLD);
    total += sum;
  }
}

static void aborts(int number) { ryk_abort(RYK_COMM_WORLD, number); }

// The signal comes again until it has found the program inside a call.
static void calls(int number) { (void)number, ryk_barrier(RYK_COMM_SELF); }

int main(int argc, char **argv) {
  int x = 0, y = 0;
  ryk_op op;
  ryk_init(&argc, &argv);
  ryk_op_create(crashing_op, 1, &op);
  usleep(20000); // Go's threads finish starting, so that a debugger stops none with a lock held
  steps();
  SCENARIO("own-code") crash();
  SCENARIO("callback") ryk_reduce_local(&x, &y, 1, RYK_INT, op);
  SCENARIO("query") ryk_comm_rank(RYK_COMM_WORLD, nowhere);
  SCENARIO("value-as-output") ryk_comm_rank(RYK_COMM_WORLD, (int *)(uintptr_t)argc);
  SCENARIO("abort") abort();
  if (strstr(argv[1], "handler")) {
    signal(SIGALRM, strstr(argv[1], "aborts") ? aborts : calls), ualarm(10000, 10000);
    for (;;) ryk_barrier(RYK_COMM_WORLD);
  }
  return ryk_finalize();
}
