// What the files of the C front share. None of it is exported.
#ifndef RANKYOKE_FRONT_H
#define RANKYOKE_FRONT_H

#include <stdbool.h>

#include "../include/rankyoke.h"
#include "answers.h"
#include "float_state.h"

#pragma GCC visibility push(hidden)

// start.c
extern __thread bool ryk_thread_ready __attribute__((tls_model("initial-exec")));
void ryk_prepare_thread(const char *call);
const char *ryk_command(void);

// signals.c
void ryk_capture_go_handlers(bool capture);
void ryk_share_signals(void);
void ryk_give_signal_stack(void);
void ryk_take_signal_stack(void);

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
static inline ryk_float_state ryk_enter(const char *call) {
  ryk_float_state host = ryk_float_reset();
  if (__builtin_expect(!ryk_thread_ready, 0)) ryk_prepare_thread(call);
  return host;
}

static inline void ryk_leave(ryk_float_state host) { ryk_float_restore(host); }

#endif
