// Gives each thread that calls in a signal stack as large as a usual main stack.
// Only what a handler touches takes memory.
#define _GNU_SOURCE
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "front.h"

enum { stack_size = 8 << 20, guard_size = 1 << 16 };

static THREAD_LOCAL char *memory;
// The stack that the host believes in.
static THREAD_LOCAL stack_t host_stack;

static int kernel_sigaltstack(const stack_t *stack, stack_t *old) { return syscall(SYS_sigaltstack, stack, old); }

static int use_larger_of_ours_and(const stack_t *hosts) {
  stack_t ours = {.ss_sp = memory + guard_size, .ss_size = stack_size};
  bool hosts_is_enough = !(hosts->ss_flags & SS_DISABLE) && hosts->ss_size >= stack_size;
  return kernel_sigaltstack(hosts_is_enough ? hosts : &ours, NULL);
}

void ryk_give_signal_stack(void) {
  const int protection = PROT_READ | PROT_WRITE;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE;
  char *mapped = mmap(NULL, guard_size + stack_size, protection, flags, -1, 0);
  if (mapped == MAP_FAILED) host_end_without_memory(guard_size + stack_size, protection);
  mprotect(mapped, guard_size, PROT_NONE);
  memory = mapped;
  kernel_sigaltstack(NULL, &host_stack);
  use_larger_of_ours_and(&host_stack);
}

void ryk_take_signal_stack(void) {
  if (!memory) return;
  // The kernel refuses while the thread is running on the stack.
  bool released = kernel_sigaltstack(&host_stack, NULL) == 0;
  if (released) munmap(memory, guard_size + stack_size);
  memory = NULL;
}

bool ryk_on_signal_stack(void) {
  stack_t current = {0};
  kernel_sigaltstack(NULL, &current);
  return current.ss_flags & SS_ONSTACK;
}

// A host sizes its own stack for the handlers that asked for it, but now every handler runs there.
int ryk_sigaltstack(const stack_t *stack, stack_t *old) {
  if (!memory) return kernel_sigaltstack(stack, old);
  stack_t previous = host_stack;
  if (stack) {
    if (use_larger_of_ours_and(stack) != 0) return -1;
    host_stack = *stack;
  }
  if (old) *old = previous;
  return 0;
}

int sigaltstack(const stack_t *stack, stack_t *old) { return ryk_sigaltstack(stack, old); }
