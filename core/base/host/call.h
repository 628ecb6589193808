// The record that the C front keeps of each call in progress.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "float_state.h"

#pragma GCC visibility push(hidden)

// The record lies on the caller's stack, so that a call made from a callback has its own.
struct host_call {
  const char *name;
  // The frame of the front's function, which leads to the program's frames.
  void *frame;
  // The call whose callback has made this one, or NULL.
  struct host_call *outer;
  // The program's floating-point mode and flags, which it gets back.
  ryk_float_state float_state;
  // Whether the call is running a function of the program's just now.
  bool in_callback;
  // The error handler to run once Go has returned, or 0, and what to pass to it.
  uintptr_t handler, handler_object, handler_code;
};

// The innermost call of this thread, or NULL.
extern __thread struct host_call *host_current_call __attribute__((tls_model("initial-exec")));

enum { host_most_frames = 6 };

const char *host_call_name(void);
uintptr_t host_caller(void);
int host_frames(uintptr_t frame, uintptr_t into[host_most_frames]);
void host_defer_handler(uintptr_t function, uintptr_t object, int code);

#pragma GCC visibility pop
