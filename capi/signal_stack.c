// Gives each thread that calls in a signal stack as large as a usual main stack. Only what a handler touches takes memory.
#define _GNU_SOURCE
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "front.h"

enum { stack_size = 8 << 20, guard_size = 1 << 16 };

static __thread char *memory __attribute__((tls_model("initial-exec")));
// The stack that the host believes in.
static __thread stack_t host_stack __attribute__((tls_model("initial-exec")));

static int kernel_sigaltstack(const stack_t *stack, stack_t *old) { return syscall(SYS_sigaltstack, stack, old); }

static int use_larger(const stack_t *hosts) {
  stack_t ours = {.ss_sp = memory + guard_size, .ss_size = stack_size};
  return kernel_sigaltstack(!(hosts->ss_flags & SS_DISABLE) && hosts->ss_size >= stack_size ? hosts : &ours, NULL);
}

void ryk_give_signal_stack(void) {
  char *mapped = mmap(NULL, guard_size + stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return; // Go then supplies a small one
  mprotect(mapped, guard_size, PROT_NONE);
  memory = mapped;
  kernel_sigaltstack(NULL, &host_stack);
  use_larger(&host_stack);
}

void ryk_take_signal_stack(void) {
  if (memory && kernel_sigaltstack(&host_stack, NULL) == 0) munmap(memory, guard_size + stack_size);
  memory = NULL;
}

bool ryk_on_signal_stack(void) {
  stack_t current;
  return kernel_sigaltstack(NULL, &current) == 0 && current.ss_flags & SS_ONSTACK;
}

// A host sizes its own stack for the handlers that asked for it, but now every handler runs there.
int sigaltstack(const stack_t *stack, stack_t *old) {
  if (!memory) return kernel_sigaltstack(stack, old);
  stack_t previous = host_stack;
  if (stack && use_larger(stack) != 0) return -1;
  if (stack) host_stack = *stack;
  if (old) *old = previous;
  return 0;
}
