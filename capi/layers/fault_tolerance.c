// The questions of the vendors' fault-tolerance extension. A rank that fails ends the job, so while a program can ask,
// no rank has failed. MPIX_Comm_revoke is refused, so no communicator has been revoked either.
#include "c_library.h"

// This has the library check the communicator.
static int check(handle_t comm) {
  int size;
  return their_code(ryk_comm_size(our_handle(comm_kind, comm), &size));
}

PROFILED(int, MPIX_Comm_failure_ack, handle_t comm) { return check(comm); }

PROFILED(int, MPIX_Comm_ack_failed, handle_t comm, int most, int *acknowledged) {
  (void)most;
  *acknowledged = 0;
  return check(comm);
}

PROFILED(int, MPIX_Comm_get_failed, handle_t comm, handle_t *group) {
  *group = their_handle(RYK_GROUP_EMPTY);
  return check(comm);
}
ALIAS(MPIX_Comm_failure_get_acked, PMPIX_Comm_get_failed);
ALIAS(PMPIX_Comm_failure_get_acked, PMPIX_Comm_get_failed);

PROFILED(int, MPIX_Comm_is_revoked, handle_t comm, int *flag) {
  *flag = false;
  return check(comm);
}

PROFILED(int, MPIX_Comm_agree, handle_t comm, int *flag) {
  int own = *flag;
  return their_code(ryk_allreduce(&own, flag, 1, RYK_INT, RYK_BAND, our_handle(comm_kind, comm)));
}

// A split keeps every rank, and unlike a duplicate it copies no attributes.
PROFILED(int, MPIX_Comm_shrink, handle_t comm, handle_t *newcomm) {
  ryk_comm survivors = RYK_COMM_NULL;
  int code = ryk_comm_split(our_handle(comm_kind, comm), 0, 0, &survivors);
  *newcomm = their_handle(survivors);
  return their_code(code);
}
