// Steps through the common calls on rank 0 of 2, and prints for each the instructions that it ran in the library.
// A line is the call's name and then offsets. Only x86-64 lets a program step itself.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <rankyoke.h>
#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>
#include <unistd.h>
#include <x86intrin.h>

#include "check.h"

#define WORLD RYK_COMM_WORLD

enum { most_steps = 20000, trap_flag = 0x100 };

struct path {
  int length;
  uintptr_t steps[most_steps];
};

static struct path latest;
static int rank, stepping;

static void note_step(int number, siginfo_t *info, void *context) {
  (void)number;
  (void)info;
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  latest.steps[latest.length++] = registers[REG_RIP];
  if (latest.length == most_steps) registers[REG_EFL] &= ~trap_flag;
}

// The pause lets the other rank come first, so that this one has nothing to wait for.
__attribute__((noinline)) static void start_stepping(void) {
  if (!stepping) return;
  usleep(500);
  latest.length = 0;
  __writeeflags(__readeflags() | trap_flag);
}

__attribute__((noinline)) static void stop_stepping(void) { __writeeflags(__readeflags() & ~trap_flag); }

#define STEP(call)    \
  do {                \
    start_stepping(); \
    call;             \
    stop_stepping();  \
  } while (0)

static double out = 1, in;
static ryk_request requests[2];

static void send_to_nobody(void) { STEP(ryk_send(&out, 1, RYK_DOUBLE, RYK_PROC_NULL, 0, WORLD)); }

static void send(void) {
  if (rank == 0) STEP(ryk_send(&out, 1, RYK_DOUBLE, 1, 0, WORLD));
  if (rank == 1) ryk_recv(&in, 1, RYK_DOUBLE, 0, 0, WORLD, RYK_STATUS_IGNORE);
}

static void recv(void) {
  if (rank == 0) STEP(ryk_recv(&in, 1, RYK_DOUBLE, 1, 0, WORLD, RYK_STATUS_IGNORE));
  if (rank == 1) ryk_send(&out, 1, RYK_DOUBLE, 0, 0, WORLD);
}

static void start_receive(void) { ryk_irecv(&in, 1, RYK_DOUBLE, 1 - rank, 0, WORLD, &requests[0]); }

static void start_send(void) { ryk_isend(&out, 1, RYK_DOUBLE, 1 - rank, 0, WORLD, &requests[1]); }

static void wait_for_both(void) { ryk_waitall(2, requests, RYK_STATUSES_IGNORE); }

static void irecv(void) {
  STEP(start_receive());
  start_send();
  wait_for_both();
}

static void isend(void) {
  start_receive();
  STEP(start_send());
  wait_for_both();
}

static void waitall(void) {
  start_receive();
  start_send();
  STEP(wait_for_both());
}

static void wait(void) {
  start_receive();
  start_send();
  STEP(ryk_wait(&requests[0], RYK_STATUS_IGNORE));
  wait_for_both();
}

static void test(void) {
  int done;
  start_receive();
  start_send();
  STEP(ryk_test(&requests[0], &done, RYK_STATUS_IGNORE));
  wait_for_both();
}

static void sendrecv(void) {
  STEP(ryk_sendrecv(&out, 1, RYK_DOUBLE, 1 - rank, 0, &in, 1, RYK_DOUBLE, 1 - rank, 0, WORLD, RYK_STATUS_IGNORE));
}

static void barrier(void) { STEP(ryk_barrier(WORLD)); }

static void bcast(void) { STEP(ryk_bcast(&in, 1, RYK_DOUBLE, 0, WORLD)); }

static void reduce(void) { STEP(ryk_reduce(&out, &in, 1, RYK_DOUBLE, RYK_SUM, 0, WORLD)); }

static void allreduce(void) { STEP(ryk_allreduce(&out, &in, 1, RYK_DOUBLE, RYK_SUM, WORLD)); }

// A call may now and then have to wait or to cross, so the shortest of several counts.
static void print_shortest(const char *name, void (*round)(void)) {
  static struct path shortest;
  shortest.length = most_steps + 1;
  for (int attempt = 0; attempt < 12; attempt++) {
    stepping = 0;
    for (int i = 0; i < 20; i++) round();
    stepping = rank == 0;
    round();
    if (latest.length < shortest.length) shortest = latest;
  }
  if (rank != 0) return;

  Dl_info library, holder;
  CHECK(dladdr(dlsym(RTLD_DEFAULT, "ryk_send"), &library));
  printf("%s", name);
  for (int i = 0; i < shortest.length; i++) {
    bool is_ours = dladdr((void *)shortest.steps[i], &holder) && holder.dli_fbase == library.dli_fbase;
    if (is_ours) printf(" %lu", shortest.steps[i] - (uintptr_t)library.dli_fbase);
  }
  printf("\n");
}

#define PRINT(call) print_shortest(#call, call)

int main(int argc, char **argv) {
  ryk_init(&argc, &argv);
  ryk_comm_rank(WORLD, &rank);
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = note_step, .sa_flags = SA_SIGINFO}, NULL);
  PRINT(send_to_nobody);
  PRINT(send);
  PRINT(recv);
  PRINT(isend);
  PRINT(irecv);
  PRINT(wait);
  PRINT(test);
  PRINT(waitall);
  PRINT(sendrecv);
  PRINT(barrier);
  PRINT(bcast);
  PRINT(reduce);
  PRINT(allreduce);
  return ryk_finalize();
}
