// What the files of the C front share. None of it is exported.
#ifndef RANKYOKE_FRONT_H
#define RANKYOKE_FRONT_H

#include <stdbool.h>

#include "answers.h"
#include "float_state.h"
#include "private_gen.h"

#pragma GCC visibility push(hidden)

// start.c: a thread is ready once Go knows it, except while it is inside a call.
extern __thread bool ryk_thread_ready __attribute__((tls_model("initial-exec")));
void ryk_prepare_thread(const char *call);
bool ryk_cached_abort(ryk_comm comm, int code);
const char *ryk_command(void);

// signals.c
void ryk_capture_go_handlers(bool capture);
void ryk_share_signals(void);

// go_signals.c
void ryk_keep_signals_from_go(void);

// signal_stack.c
void ryk_give_signal_stack(void);
void ryk_take_signal_stack(void);
bool ryk_on_signal_stack(void);

// valgrind.c
void ryk_explain_go_to_valgrind(void);

// callback.c
extern __thread ryk_float_state ryk_host_float __attribute__((tls_model("initial-exec")));
int ryk_call_back(uintptr_t function, const uintptr_t arguments[7]);

// query.c: each returns false if Go must answer.
extern struct ryk_answers ryk_answers;
bool ryk_cached_initialized(int *flag);
bool ryk_cached_finalized(int *flag);
bool ryk_cached_comm_rank(ryk_comm comm, int *rank);
bool ryk_cached_comm_size(ryk_comm comm, int *size);
bool ryk_cached_acc_get_num_devices(int *count, ryk_acc_device_t type);
bool ryk_cached_acc_get_device_type(int *type);
bool ryk_cached_acc_get_device_num(int *number, ryk_acc_device_t type);

#pragma GCC visibility pop

// Go needs the default floating-point mode, and the host must get back its own, flags included.
extern __thread void *ryk_caller __attribute__((tls_model("initial-exec"), visibility("hidden")));
__attribute__((always_inline)) static inline void ryk_enter(const char *call) {
  ryk_caller = __builtin_frame_address(0);
  ryk_host_float = ryk_float_reset();
  if (__builtin_expect(!ryk_thread_ready, 0)) ryk_prepare_thread(call);
  ryk_thread_ready = false;
}

static inline void ryk_leave(void) {
  ryk_thread_ready = true;
  ryk_float_restore(ryk_host_float);
}

#endif
