// Runs the program's own functions: error handlers after Go has returned, and all others from inside Go.
#include <unwind.h>

#include "_cgo_export.h"
#include "front.h"

// As in MPICH, a handler that changes the code changes what the call returns.
int ryk_run_error_handler(const struct host_call *call, int returned) {
  // The address of a 64-bit cell serves for a 32-bit handle or code too.
  uintptr_t object = call->handler_object;
  uintptr_t code = call->handler_code;
  ((void (*)(uintptr_t *, uintptr_t *, ...))call->handler)(&object, &code);
  return code == call->handler_code ? returned : (int)code;
}

// The unwinder calls this when an exception, or the end of the thread, is about to leave a callback.
// The next frames are Go's. They cannot be unwound, and the call that they belong to is half done.
__attribute__((used, visibility("hidden"))) _Unwind_Reason_Code ryk_stop_unwinding(int version, _Unwind_Action action) {
  (void)version;
  ryk_float_reset();
  rykgo_callback_unwound((action & _UA_FORCE_UNWIND) != 0);
  return _URC_FATAL_PHASE1_ERROR;
}

// Every callback takes at most seven integers or pointers, and it may be passed more than it takes.
typedef int callback(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

// Runs a function in the floating-point mode that the program had when it called us.
__attribute__((noinline)) int ryk_call_back(uintptr_t function, const uintptr_t a[7]) {
  // 0x1b says that the address is stored as a 32-bit distance.
  __asm__ volatile(".cfi_personality 0x1b, ryk_stop_unwinding");
  // The site's MPI may run a reduction while it makes progress, outside any call to us.
  struct host_call no_call = {.float_state = ryk_float_reset()};
  struct host_call *call = host_current_call ? host_current_call : &no_call;
  ryk_float_restore(call->float_state);
  call->in_callback = true;
  int result = ((callback *)function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
  call->in_callback = false;
  call->float_state = ryk_float_reset();
  return result;
}
