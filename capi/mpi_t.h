// The answers of MPI's tool information interface, for calls_gen.c alone. The interface has no variables,
// so its only state is whether it has been started, and a profiler that asks does not start Go.
#pragma once

#include <stdbool.h>

#include "private_gen.h"

// The calls to ryk_t_init_thread that ryk_t_finalize has not undone.
static int tools_users;

// Every session is empty, so they can all have this handle.
#define TOOLS_SESSION ((ryk_t_pvar_session)1)

static inline bool tools_started(void) { return __atomic_load_n(&tools_users, __ATOMIC_RELAXED) > 0; }

static inline int tools_answer(int code) { return tools_started() ? code : RYK_T_ERR_NOT_INITIALIZED; }

static inline int tools_init(int required, int *provided) {
  if (!provided) return RYK_T_ERR_INVALID;
  *provided = required;
  __atomic_add_fetch(&tools_users, 1, __ATOMIC_RELAXED);
  return RYK_SUCCESS;
}

static inline int tools_finalize(void) {
  if (!tools_started()) return RYK_T_ERR_NOT_INITIALIZED;
  __atomic_sub_fetch(&tools_users, 1, __ATOMIC_RELAXED);
  return RYK_SUCCESS;
}

static inline int tools_count(int *count) {
  int code = tools_answer(count ? RYK_SUCCESS : RYK_T_ERR_INVALID);
  if (code == RYK_SUCCESS) *count = 0;
  return code;
}

static inline int tools_in_session(ryk_t_pvar_session session, int code) {
  return tools_answer(session == TOOLS_SESSION ? code : RYK_T_ERR_INVALID_SESSION);
}

static inline int tools_open_session(ryk_t_pvar_session *session) {
  int code = tools_answer(session ? RYK_SUCCESS : RYK_T_ERR_INVALID);
  if (code == RYK_SUCCESS) *session = TOOLS_SESSION;
  return code;
}

static inline int tools_close_session(ryk_t_pvar_session *session) {
  if (!session) return tools_answer(RYK_T_ERR_INVALID);
  int code = tools_in_session(*session, RYK_SUCCESS);
  if (code == RYK_SUCCESS) *session = RYK_T_PVAR_SESSION_NULL;
  return code;
}
