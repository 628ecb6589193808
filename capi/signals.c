// Lets Go and the host share signals. Until Go starts, the exported wrappers change nothing.
// After that, every handler runs on a signal stack, because a goroutine's stack is too small for it,
// and faults go to one handler that gives those in Go code to Go and all others to the host.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

#include "front.h"

// From late_start.ld, and weak so that a plain go build links.
extern const char go_text[] __attribute__((weak, visibility("hidden"))), go_text_end[] __attribute__((weak, visibility("hidden")));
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

static bool faulted_in_go(const ucontext_t *context) {
#ifdef __x86_64__
  const char *at = (const char *)context->uc_mcontext.gregs[REG_RIP];
#else
  const char *at = (const char *)context->uc_mcontext.pc;
#endif
  return at >= go_text && at < go_text_end;
}

static void on_fault(int number, siginfo_t *info, void *context) {
  bool sent = info->si_code <= 0;
  if (!sent && faulted_in_go(context)) {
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

// The linker wraps only references that a file leaves undefined, so this keeps its name.
int sigaction(int number, const struct sigaction *action, struct sigaction *old) { return host_sigaction(number, action, old); }

// The C library's other ways to install a handler do not pass through sigaction.
static sighandler_t install(int number, sighandler_t handler, int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
  if (handler == SIG_ERR) return errno = EINVAL, SIG_ERR;
  return host_sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

static sigset_t interrupting;

int siginterrupt(int number, int interrupts) {
  struct sigaction action;
  if (host_sigaction(number, NULL, &action) != 0) return -1;
  (interrupts ? sigaddset : sigdelset)(&interrupting, number);
  action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
  return host_sigaction(number, &action, NULL);
}

static sighandler_t install_lasting(int number, sighandler_t handler) {
  return install(number, handler, sigismember(&interrupting, number) ? 0 : SA_RESTART);
}

sighandler_t signal(int number, sighandler_t handler) { return install_lasting(number, handler); }
sighandler_t bsd_signal(int number, sighandler_t handler) { return install_lasting(number, handler); }
sighandler_t ssignal(int number, sighandler_t handler) { return install_lasting(number, handler); }

// Under -std=c99 and its like, a call to signal is compiled as one to __sysv_signal.
sighandler_t __sysv_signal(int number, sighandler_t handler) { return install(number, handler, SA_RESETHAND | SA_NODEFER); }
sighandler_t sysv_signal(int number, sighandler_t handler) { return install(number, handler, SA_RESETHAND | SA_NODEFER); }

sighandler_t sigset(int number, sighandler_t handler) {
  struct sigaction old;
  sigset_t one, mask;
  sigemptyset(&one);
  if (sigaddset(&one, number) != 0) return SIG_ERR;
  if (host_sigaction(number, handler == SIG_HOLD ? NULL : &(struct sigaction){.sa_handler = handler}, &old) != 0) return SIG_ERR;
  sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &one, &mask);
  return sigismember(&mask, number) ? SIG_HOLD : old.sa_handler;
}
