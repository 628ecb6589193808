// What the files of the C front share. None of it is exported.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

#include "../core/base/host/call.h"
#include "../core/base/host/last_report.h"
#include "answers.h"
#include "forwarding.h"
#include "private_gen.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

// A variable of each thread that is reached without a call, so that a signal handler may read it.
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// The library is linked with late_start.ld and with --wrap. What they define is weak, so that go vet can link.
#define FROM_LINKER __attribute__((weak, visibility("hidden")))

#pragma GCC visibility push(hidden)

// start.c
extern THREAD_LOCAL bool ryk_thread_adopted;
void ryk_prepare_call(const char *name);
bool ryk_cached_abort(ryk_comm comm, int code);
const char *ryk_command(void);

// threads.c
extern THREAD_LOCAL bool ryk_thread_is_own;
void ryk_prepare_go_threads(void);
bool ryk_go_threads_are_wrapped(void);
int ryk_add_calling_thread(void);
bool ryk_start_own_thread(pthread_t *thread, void *(*run)(void *), void *argument);
void ryk_forget_go_threads(void);

// resident.c
bool ryk_prepare_residence(void);
intptr_t ryk_call_go(size_t export, const uintptr_t *arguments);

// go_memory.c
void ryk_check_address_space(void);
bool ryk_go_memory_is_wrapped(void);

// signals.c
void ryk_capture_go_handlers(void);
bool ryk_share_signals(void);

// go_signals.c
bool ryk_keep_signals_from_go(void);

// signal_stack.c
void ryk_give_signal_stack(void);
void ryk_take_signal_stack(void);
bool ryk_on_signal_stack(void);
int ryk_sigaltstack(const stack_t *stack, stack_t *old);

// redirect.c
struct ryk_redirection {
  const char *name;
  void *replacement;
};
void ryk_redirect(const void *in_libc, const struct ryk_redirection *redirections, size_t count);

// valgrind.c
void ryk_explain_go_to_valgrind(void);
void ryk_explain_heap_to_valgrind(uintptr_t start, size_t length);

// callback.c
int ryk_call_back(uintptr_t function, const uintptr_t arguments[7]);
int ryk_run_error_handler(const struct host_call *call, int returned);

// forward.c: each of these returns false if Go must make the call, or finish it.
extern struct ryk_forwarding ryk_forwarding;
typedef bool ryk_forwarder(const uintptr_t *words);
ryk_forwarder ryk_forward_send, ryk_forward_recv, ryk_forward_sendrecv, ryk_forward_isend, ryk_forward_irecv;
ryk_forwarder ryk_forward_wait, ryk_forward_waitall, ryk_forward_test;

// query.c: each ryk_cached_ function returns false if Go must answer.
extern struct ryk_answers ryk_answers;
bool ryk_cached_initialized(int *flag);
bool ryk_cached_finalized(int *flag);
bool ryk_cached_comm_rank(ryk_comm comm, int *rank);
bool ryk_cached_comm_size(ryk_comm comm, int *size);
bool ryk_cached_win_flush(int rank, ryk_win win);
bool ryk_cached_win_flush_all(ryk_win win);
#define ryk_cached_win_flush_local ryk_cached_win_flush
#define ryk_cached_win_flush_local_all ryk_cached_win_flush_all
#define ryk_cached_win_sync ryk_cached_win_flush_all
bool ryk_cached_acc_get_num_devices(int *count, ryk_acc_device_t type);
bool ryk_cached_acc_get_device_type(int *type);
bool ryk_cached_acc_get_device_num(int *number, ryk_acc_device_t type);

#pragma GCC visibility pop

// Starts a call into Go. It must be inlined, because it takes the frame of the public function.
__attribute__((always_inline)) static inline void ryk_enter_call(struct host_call *call, const char *name) {
  call->name = name;
  call->frame = __builtin_frame_address(0);
  call->outer = host_current_call;
  call->float_state = ryk_float_reset();
  call->in_callback = false;
  call->handler = 0;
  if (__builtin_expect(call->outer || !ryk_thread_adopted, 0)) ryk_prepare_call(name);
  // A signal handler must not find the record before it is complete.
  __atomic_signal_fence(__ATOMIC_RELEASE);
  host_current_call = call;
}

// Notes where a call that makes a request comes from, in case the request is forgotten.
// The second address is right only if the caller keeps a frame pointer, as our Fortran entries do.
static inline void ryk_note_call_site(const struct host_call *call) {
  enum { largest_entry_frame = 1024 };
  if (ryk_answers.threaded) return;
  const uintptr_t *frame = call->frame;
  bool next_is_on_stack = frame[0] - (uintptr_t)frame < largest_entry_frame;
  ryk_answers.call_site[0] = frame[1];
  ryk_answers.call_site[1] = next_is_on_stack ? ((const uintptr_t *)frame[0])[1] : 0;
}

// Ends the call, and gives its code. The error handler comes last, because it may never return.
static inline int ryk_leave_call(const struct host_call *call, int code) {
  host_current_call = call->outer;
  ryk_float_restore(call->float_state);
  return __builtin_expect(call->handler != 0, 0) ? ryk_run_error_handler(call, code) : code;
}

#define ryk_enter(name)       \
  struct host_call this_call; \
  ryk_enter_call(&this_call, name)
#define ryk_leave(code) ryk_leave_call(&this_call, code)
