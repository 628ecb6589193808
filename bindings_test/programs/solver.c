// All the calls that handlers.c makes, so that they can be in a library of their own.
#include <rankyoke.h>

#include "check.h"

void solver_start(void) { ryk_init(NULL, NULL); }

// Returns the least of the ranks' values.
long solver_step(long value) {
  static double mine[1000], least[1000];
  mine[999] = value;
  ryk_allreduce(mine, least, 1000, RYK_DOUBLE, RYK_MIN, RYK_COMM_WORLD);
  ryk_allreduce(RYK_IN_PLACE, &value, 1, RYK_LONG, RYK_MIN, RYK_COMM_WORLD);
  CHECK(least[999] == value);
  return value;
}

void solver_stop(void) { ryk_finalize(); }
