// Finds the program's own frames from inside a call. The unwinder cannot pass through Go's, so it is led round them.
#include <execinfo.h>

#include "caller.h"

__thread void *ryk_caller __attribute__((tls_model("initial-exec")));

uintptr_t host_caller(void) { return (uintptr_t)ryk_caller; }

#ifdef __x86_64__
// Calls unwind(into, most), and tells the unwinder that its own frame is the one at the frame pointer given.
int host_unwind_as(void **into, int most, uintptr_t frame, int (*unwind)(void **, int));
__asm__(".pushsection .text\n.type host_unwind_as, @function\nhost_unwind_as:\n.cfi_startproc\n"
        "push %rbx\nmov %rdx, %rbx\n.cfi_def_cfa %rbx, 16\n.cfi_offset %rbp, -16\n"
        "call *%rcx\npop %rbx\n.cfi_def_cfa %rsp, 8\n.cfi_restore %rbp\nret\n.cfi_endproc\n.popsection");

int host_frames(uintptr_t frame, uintptr_t into[host_most_frames]) {
  void *found[host_most_frames + 4];
  int count = host_unwind_as(found, sizeof found / sizeof *found, frame, backtrace), kept = 0;
  for (int i = 0; i < count && kept < host_most_frames; i++)
    if (kept || found[i] == ((void **)frame)[1]) into[kept++] = (uintptr_t)found[i];
  return kept;
}
#else
int host_frames(uintptr_t frame, uintptr_t into[host_most_frames]) {
  into[0] = ((uintptr_t *)frame)[1];
  return 1;
}
#endif
