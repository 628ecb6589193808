// What resident.c knows of Go's runtime. A test compares the offsets with those of the runtime itself.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The extent of a stack. A function whose frame would pass the first guard calls the scheduler.
struct go_stack {
  uintptr_t low, high, guard, system_guard;
};

// The start of runtime.g, which is a goroutine. A thread's own stack is described by one too, its system goroutine.
struct go_goroutine {
  struct go_stack stack;
  char unused[24];
  // Where the stack ends while the thread is on another.
  uintptr_t saved_sp;
  char unused_too[113];
  bool asked_to_yield;
};

// The runtime asks a goroutine to yield by setting its guard above every address.
#define GO_GUARD_TO_YIELD ((uintptr_t)-1314)

// This is resident.Switch.
struct go_switch {
  // Gives the thread's system goroutine. All four entries are NULL where there is no assembly for them.
  struct go_goroutine *(*current)(void);
  // Runs a callback into Go on another stack, and returns when Go suspends it.
  void (*open)(void (*callback)(void), void *top_of_stack);
  // Runs an export on the suspended goroutine.
  intptr_t (*call)(size_t export, const uintptr_t *arguments);
  // Resumes the callback, and returns when it has ended.
  void (*close)(void);
  // Whether a collection is marking.
  const volatile bool *collecting;
  const void *exports;

  // C sets the first two before it opens. The rest are the assembly's.
  struct go_goroutine *system;
  uintptr_t *system_sp;
  struct go_goroutine *goroutine;
  uintptr_t host_sp, go_sp, go_bp;
};
