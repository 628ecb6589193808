// The program's signal handlers are safe inside calls. The arguments are a scenario and,
// unless solver.c is linked in or loaded already, the library that holds it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

#include "scenario.h"

// Old programs use old calls.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
sighandler_t bsd_signal(int, sighandler_t);

static long (*step)(long);
static volatile sig_atomic_t delivered;

static void big_frame(int number) {
  enum { size = 2 << 20, top = 64 << 10 };
  volatile char frame[size];
  // The top is where a goroutine's own frames would be.
  for (size_t i = 0; i < size; i += i < size - top ? 4096 : 64) frame[i] = number;
  delivered += frame[0] == number;
}

// A System V handler lasts for one signal.
static void big_frame_again(int number) {
  __sysv_signal(number, big_frame_again);
  big_frame(number);
}

// Each signal is asked for only after the last, so that none finds its handler reset.
static void weather_signals(void) {
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  delivered = 0;
  for (long fewest = 0, asked = 0; fewest < 1000;) {
    long mine = delivered;
    if (mine == asked) {
      asked++;
      setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {.tv_usec = 30}}, NULL);
    }
    fewest = step(mine);
  }
}

static void weather_with(sighandler_t (*install)(int, sighandler_t), sighandler_t handler) {
  CHECK(install(SIGALRM, handler) != SIG_ERR);
  weather_signals();
}

static sighandler_t by_sigaction(int number, sighandler_t handler) {
  return sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL) == 0 ? SIG_DFL : SIG_ERR;
}

static void small_signal_stack(void) {
  static char memory[32 << 10];
  stack_t old;
  CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, &old) == 0);
  CHECK(old.ss_flags == SS_DISABLE);
  weather_with(signal, big_frame);
  CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &old) == 0);
  CHECK(old.ss_sp == memory);
  weather_signals();
}

static int flags_of(int number) {
  struct sigaction action;
  CHECK(sigaction(number, NULL, &action) == 0);
  return action.sa_flags;
}

// The wrappers behave as the C library's own functions do.
static void old_calls(void) {
  CHECK(sigset(SIGUSR1, big_frame) == SIG_DFL);
  CHECK(sigset(SIGUSR1, SIG_HOLD) == big_frame);
  raise(SIGUSR1);
  CHECK(delivered == 0);
  CHECK(sigset(SIGUSR1, big_frame) == SIG_HOLD);
  CHECK(delivered == 1);

  CHECK(sysv_signal(SIGUSR1, big_frame) == big_frame);
  raise(SIGUSR1);
  CHECK(ssignal(SIGUSR1, big_frame) == SIG_DFL);
  CHECK(flags_of(SIGUSR1) & SA_RESTART && flags_of(SIGUSR1) & SA_ONSTACK);
  siginterrupt(SIGUSR1, 1);
  signal(SIGUSR1, big_frame);
  CHECK(!(flags_of(SIGUSR1) & SA_RESTART));

  CHECK(signal(SIGKILL, big_frame) == SIG_ERR);
  CHECK(signal(999, big_frame) == SIG_ERR && errno == EINVAL);
}

static sigjmp_buf recovery;

static void recover(int number) { siglongjmp(recovery, number); }

static void recover_from_faults(void) {
  static int *volatile nowhere = (int *)8;
  volatile int recovered = 0;
  if (sigsetjmp(recovery, 1) == SIGSEGV) recovered++;
  if (recovered < 3) *nowhere = 0;
  CHECK(recovered == 3);
}

int main(int argc, char **argv) {
  void *solver = dlopen(argv[2], RTLD_NOW | RTLD_LOCAL);
  CHECK(solver);
  void (*start)(void) = dlsym(solver, "solver_start");
  void (*stop)(void) = dlsym(solver, "solver_stop");
  step = dlsym(solver, "solver_step");

  if (strcmp(argv[1], "early-handler") == 0) signal(SIGALRM, big_frame);
  if (strcmp(argv[1], "early-fault-handler") == 0) signal(SIGSEGV, recover);
  start();
  SCENARIO("early-handler") weather_signals();
  SCENARIO("signal") weather_with(signal, big_frame);
  SCENARIO("sigaction") weather_with(by_sigaction, big_frame);
  SCENARIO("bsd_signal") weather_with(bsd_signal, big_frame);
  SCENARIO("sigset") weather_with(sigset, big_frame);
  SCENARIO("sysv_signal") weather_with(sysv_signal, big_frame_again);
  SCENARIO("dlsym") weather_with(dlsym(RTLD_DEFAULT, "signal"), big_frame);
  SCENARIO("small-signal-stack") small_signal_stack();
  SCENARIO("old-calls") old_calls();
  SCENARIO("early-fault-handler") recover_from_faults();
  SCENARIO("late-fault-handler") {
    signal(SIGSEGV, recover);
    recover_from_faults();
  }
  CHECK(scenarios_run == 1);
  stop();
  puts("undisturbed");
  return 0;
}
