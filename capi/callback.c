#include "front.h"

__thread ryk_float_state ryk_host_float;

// Runs a function of the program's in the floating-point mode that the program had when it called us.
// Every callback takes at most seven integers or pointers, and the calling conventions allow passing more than it takes.
int ryk_call_back(uintptr_t function, const uintptr_t a[7]) {
  int (*callback)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t) = (void *)function;
  ryk_float_restore(ryk_host_float);
  bool was_ready = ryk_thread_ready;
  void *caller = ryk_caller;
  ryk_thread_ready = true;
  int result = callback(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
  ryk_thread_ready = was_ready;
  ryk_caller = caller;
  ryk_host_float = ryk_float_reset();
  return result;
}
