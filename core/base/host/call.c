// Reaches the current call's record for Go, and finds the program's own frames from it.
#include "call.h"

#include <execinfo.h>

__thread struct host_call *host_current_call;

const char *host_call_name(void) { return host_current_call ? host_current_call->name : "a call"; }

uintptr_t host_caller(void) { return host_current_call ? (uintptr_t)host_current_call->frame : 0; }

void host_defer_handler(uintptr_t function, uintptr_t object, int code) {
  host_current_call->handler = function;
  host_current_call->handler_object = object;
  host_current_call->handler_code = code;
}

#ifdef __x86_64__
// The unwinder cannot pass through Go's frames, so it is led round them. This calls unwind(into, most),
// and tells the unwinder that its own frame is the one at the frame pointer given.
int host_unwind_as(void **into, int most, uintptr_t frame, int (*unwind)(void **, int));
__asm__(
    ".pushsection .text\n"
    ".type host_unwind_as, @function\n"
    "host_unwind_as:\n"
    "  .cfi_startproc\n"
    "  push %rbx\n"
    "  mov %rdx, %rbx\n"
    "  .cfi_def_cfa %rbx, 16\n"
    "  .cfi_offset %rbp, -16\n"
    "  call *%rcx\n"
    "  pop %rbx\n"
    "  .cfi_def_cfa %rsp, 8\n"
    "  .cfi_restore %rbp\n"
    "  ret\n"
    "  .cfi_endproc\n"
    ".popsection");

int host_frames(uintptr_t frame, uintptr_t into[host_most_frames]) {
  // The first few frames are those of the unwinding itself.
  void *found[host_most_frames + 4];
  int count = host_unwind_as(found, sizeof found / sizeof *found, frame, backtrace);
  void *return_address = ((void **)frame)[1];
  int next = 0;
  while (next < count && found[next] != return_address) next++;
  int kept = 0;
  while (next < count && kept < host_most_frames) into[kept++] = (uintptr_t)found[next++];
  return kept;
}
#else
int host_frames(uintptr_t frame, uintptr_t into[host_most_frames]) {
  into[0] = ((uintptr_t *)frame)[1];
  return 1;
}
#endif
