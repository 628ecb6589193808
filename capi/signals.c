// Lets Go and the host share signals. Until Go starts, the wrappers here change nothing.
// After that, every handler runs on a signal stack, because a goroutine's stack is too small for it,
// and faults go to one handler that gives those in Go code to Go and all others to the host.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <ucontext.h>

#include "front.h"

extern const char go_text[] FROM_LINKER, go_text_end[] FROM_LINKER;

typedef int sigaction_function(int, const struct sigaction *, struct sigaction *);

// The C library's own sigaction, under a name that nobody wraps.
extern sigaction_function __sigaction;

// Whoever else wraps sigaction may come after us.
static sigaction_function *next_sigaction;

static bool capturing, sharing;
static struct sigaction go_actions[NSIG], host_actions[NSIG];

static int kernel_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (!next_sigaction) next_sigaction = (sigaction_function *)dlsym(RTLD_NEXT, "sigaction");
  if (!next_sigaction) next_sigaction = __sigaction;
  return next_sigaction(number, action, old);
}

static bool is_fault(int number) { return number == SIGSEGV || number == SIGBUS || number == SIGFPE; }

static bool is_handler(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool faulted_in_go(const ucontext_t *context) {
#ifdef __x86_64__
  const char *at = (const char *)context->uc_mcontext.gregs[REG_RIP];
#else
  const char *at = (const char *)context->uc_mcontext.pc;
#endif
  return at >= go_text && at < go_text_end;
}

// Runs the host's handler as the kernel would have.
static void run_host_handler(int number, siginfo_t *info, ucontext_t *context) {
  struct sigaction action = host_actions[number];
  if (action.sa_flags & SA_RESETHAND) host_actions[number].sa_handler = SIG_DFL;
  sigset_t mask = context->uc_sigmask;
  for (int other = 1; other < NSIG; other++) {
    if (sigismember(&action.sa_mask, other) == 1) sigaddset(&mask, other);
  }
  if (!(action.sa_flags & SA_NODEFER)) sigaddset(&mask, number);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
}

static void on_fault(int number, siginfo_t *info, void *context) {
  bool sent = info->si_code <= 0;
  if (!sent && host_current_call && !host_current_call->in_callback && !faulted_in_go(context)) {
    host_blame_stray_handler();
  }
  if (!sent && faulted_in_go(context)) {
    go_actions[number].sa_sigaction(number, info, context);
    return;
  }
  if (is_handler(&host_actions[number])) {
    run_host_handler(number, info, context);
    return;
  }
  if (sent && host_actions[number].sa_handler == SIG_IGN) return;
  // On return the fault happens again, and the process dies of it where it stands.
  kernel_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  if (sent) raise(number);
}

// Go's own calls to sigaction come here. While it starts, its handlers are noted and not installed.
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (!capturing) return kernel_sigaction(number, action, old);
  if (old) *old = go_actions[number];
  if (action) go_actions[number] = *action;
  return 0;
}

void ryk_capture_go_handlers(void) { capturing = true; }

static void move_to_signal_stack(int number) {
  struct sigaction action;
  if (kernel_sigaction(number, NULL, &action) != 0) return;
  if (!is_handler(&action) || action.sa_flags & SA_ONSTACK) return;
  action.sa_flags |= SA_ONSTACK;
  kernel_sigaction(number, &action, NULL);
}

// Returns false if Go has installed its handlers by a way that we do not see.
bool ryk_share_signals(void) {
  capturing = false;
  struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&ours.sa_mask);
  for (int number = 1; number < NSIG; number++) {
    if (is_fault(number)) {
      kernel_sigaction(number, &ours, &host_actions[number]);
    } else {
      move_to_signal_stack(number);
    }
  }
  __atomic_store_n(&sharing, true, __ATOMIC_RELEASE);
  return is_handler(&go_actions[SIGSEGV]);
}

static int host_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (!__atomic_load_n(&sharing, __ATOMIC_ACQUIRE)) return kernel_sigaction(number, action, old);
  // The action is copied first, because old may point to it too.
  struct sigaction wanted = action ? *action : (struct sigaction){0};
  if (is_fault(number)) {
    if (old) *old = host_actions[number];
    if (action) host_actions[number] = wanted;
    return 0;
  }
  if (is_handler(&wanted)) wanted.sa_flags |= SA_ONSTACK;
  return kernel_sigaction(number, action ? &wanted : NULL, old);
}

// The C library's other ways to install a handler do not pass through sigaction, so each is made anew here.

static sighandler_t install(int number, sighandler_t handler, int flags) {
  if (handler == SIG_ERR) {
    errno = EINVAL;
    return SIG_ERR;
  }
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
  struct sigaction old;
  return host_sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

// The signals for which siginterrupt has asked that system calls fail, and not start again.
static sigset_t interrupting;

static int host_siginterrupt(int number, int interrupts) {
  struct sigaction action;
  if (host_sigaction(number, NULL, &action) != 0) return -1;
  if (interrupts) {
    sigaddset(&interrupting, number);
    action.sa_flags &= ~SA_RESTART;
  } else {
    sigdelset(&interrupting, number);
    action.sa_flags |= SA_RESTART;
  }
  return host_sigaction(number, &action, NULL);
}

static sighandler_t host_bsd_signal(int number, sighandler_t handler) {
  return install(number, handler, sigismember(&interrupting, number) ? 0 : SA_RESTART);
}

static sighandler_t host_sysv_signal(int number, sighandler_t handler) {
  return install(number, handler, SA_RESETHAND | SA_NODEFER);
}

static sighandler_t host_sigset(int number, sighandler_t handler) {
  sigset_t one;
  sigemptyset(&one);
  if (sigaddset(&one, number) != 0) return SIG_ERR;
  bool holds = handler == SIG_HOLD;
  struct sigaction action = {.sa_handler = handler};
  struct sigaction old;
  if (host_sigaction(number, holds ? NULL : &action, &old) != 0) return SIG_ERR;
  sigset_t old_mask;
  sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &one, &old_mask);
  return sigismember(&old_mask, number) ? SIG_HOLD : old.sa_handler;
}

// A program that links the library finds these before the C library's.
// The linker wraps only the references that a file leaves undefined, so sigaction keeps its name.
int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  return host_sigaction(number, action, old);
}
int siginterrupt(int number, int interrupts) { return host_siginterrupt(number, interrupts); }
sighandler_t signal(int number, sighandler_t handler) { return host_bsd_signal(number, handler); }
sighandler_t bsd_signal(int number, sighandler_t handler) { return host_bsd_signal(number, handler); }
sighandler_t ssignal(int number, sighandler_t handler) { return host_bsd_signal(number, handler); }
sighandler_t sysv_signal(int number, sighandler_t handler) { return host_sysv_signal(number, handler); }
// Under -std=c99 and its like, a call to signal is compiled as one to this.
sighandler_t __sysv_signal(int number, sighandler_t handler) { return host_sysv_signal(number, handler); }
sighandler_t sigset(int number, sighandler_t handler) { return host_sigset(number, handler); }

// A program that reaches us through another library, or by dlopen, finds the C library's first.
// This runs at load because the loader's lock then keeps other threads from loading anything.
__attribute__((constructor)) static void wrap_however_loaded(void) {
  static const struct ryk_redirection wrappers[] = {
      {.name = "sigaction", .replacement = host_sigaction},
      {.name = "sigaltstack", .replacement = ryk_sigaltstack},
      {.name = "siginterrupt", .replacement = host_siginterrupt},
      {.name = "signal", .replacement = host_bsd_signal},
      {.name = "bsd_signal", .replacement = host_bsd_signal},
      {.name = "ssignal", .replacement = host_bsd_signal},
      {.name = "sysv_signal", .replacement = host_sysv_signal},
      {.name = "__sysv_signal", .replacement = host_sysv_signal},
      {.name = "sigset", .replacement = host_sigset},
  };
  int host_errno = errno;
  void *program = dlopen(NULL, RTLD_LAZY);
  if (dlsym(program, "sigaction") == (void *)__sigaction) {
    next_sigaction = __sigaction;
    ryk_redirect(__sigaction, wrappers, COUNT(wrappers));
  }
  dlclose(program);
  errno = host_errno;
}
