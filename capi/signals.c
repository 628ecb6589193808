// Lets Go and the host share signals. Until Go starts, the two exported wrappers change nothing.
// After that, every handler runs on a signal stack, because a goroutine's stack is too small for it,
// and faults go to one handler that gives ours to Go and all others to the host.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "front.h"

extern const char __ehdr_start[] __attribute__((visibility("hidden"))), _etext[] __attribute__((visibility("hidden")));
extern int __sigaction(int, const struct sigaction *, struct sigaction *);

static bool capturing, sharing;
static struct sigaction go_actions[NSIG], host_actions[NSIG];

static int kernel_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  static int (*next)(int, const struct sigaction *, struct sigaction *);
  if (!next) next = (int (*)(int, const struct sigaction *, struct sigaction *))dlsym(RTLD_NEXT, "sigaction");
  if (!next) next = __sigaction; // libc comes before this library
  return next(number, action, old);
}

static bool is_fault(int number) { return number == SIGSEGV || number == SIGBUS || number == SIGFPE; }

static bool is_handler(const struct sigaction *action) { return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN; }

static bool faulted_in_library(const ucontext_t *context) {
#ifdef __x86_64__
  const char *at = (const char *)context->uc_mcontext.gregs[REG_RIP];
#else
  const char *at = (const char *)context->uc_mcontext.pc;
#endif
  return at >= __ehdr_start && at < _etext;
}

static void on_fault(int number, siginfo_t *info, void *context) {
  bool sent = info->si_code <= 0;
  if (!sent && faulted_in_library(context)) {
    go_actions[number].sa_sigaction(number, info, context);
    return;
  }
  struct sigaction host = host_actions[number];
  if (!is_handler(&host)) {
    if (sent && host.sa_handler == SIG_IGN) return;
    // On return the fault happens again, and the process dies of it where it stands.
    kernel_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (sent) raise(number);
    return;
  }
  if (host.sa_flags & SA_RESETHAND) host_actions[number].sa_handler = SIG_DFL;
  sigset_t mask = ((ucontext_t *)context)->uc_sigmask;
  for (int other = 1; other < NSIG; other++)
    if (sigismember(&host.sa_mask, other) == 1 || (other == number && !(host.sa_flags & SA_NODEFER))) sigaddset(&mask, other);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  if (host.sa_flags & SA_SIGINFO)
    host.sa_sigaction(number, info, context);
  else
    host.sa_handler(number);
}

// Go's own calls to sigaction come here. While it starts, its handlers are noted and not installed.
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (!capturing) return kernel_sigaction(number, action, old);
  if (old) *old = go_actions[number];
  if (action) go_actions[number] = *action;
  return 0;
}

void ryk_capture_go_handlers(bool capture) { capturing = capture; }

void ryk_share_signals(void) {
  struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART}, found;
  sigfillset(&ours.sa_mask);
  for (int number = 1; number < NSIG; number++) {
    if (is_fault(number)) {
      kernel_sigaction(number, &ours, &host_actions[number]);
    } else if (kernel_sigaction(number, NULL, &found) == 0 && is_handler(&found) && !(found.sa_flags & SA_ONSTACK)) {
      found.sa_flags |= SA_ONSTACK;
      kernel_sigaction(number, &found, NULL);
    }
  }
  __atomic_store_n(&sharing, true, __ATOMIC_RELEASE);
}

static int host_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (!__atomic_load_n(&sharing, __ATOMIC_ACQUIRE)) return kernel_sigaction(number, action, old);
  struct sigaction wanted = action ? *action : (struct sigaction){0};
  if (is_fault(number)) {
    if (old) *old = host_actions[number];
    if (action) host_actions[number] = wanted;
    return 0;
  }
  if (is_handler(&wanted)) wanted.sa_flags |= SA_ONSTACK;
  return kernel_sigaction(number, action ? &wanted : NULL, old);
}

// The linker wraps only references that a file leaves undefined, so these two keep their names.
int sigaction(int number, const struct sigaction *action, struct sigaction *old) { return host_sigaction(number, action, old); }

sighandler_t signal(int number, sighandler_t handler) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, old;
  return host_sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

enum { signal_stack_size = 1 << 20, guard_size = 1 << 16 };
static __thread char *signal_stack;
static __thread stack_t host_stack;

void ryk_give_signal_stack(void) {
  stack_t current;
  if (sigaltstack(NULL, &current) == 0 && !(current.ss_flags & SS_DISABLE) && current.ss_size >= signal_stack_size) return;
  char *memory = mmap(NULL, guard_size + signal_stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return; // Go then supplies a small one
  mprotect(memory, guard_size, PROT_NONE);
  signal_stack = memory;
  sigaltstack(&(stack_t){.ss_sp = memory + guard_size, .ss_size = signal_stack_size}, &host_stack);
}

void ryk_take_signal_stack(void) {
  if (signal_stack && sigaltstack(&host_stack, NULL) == 0) munmap(signal_stack, guard_size + signal_stack_size);
  signal_stack = NULL;
}
