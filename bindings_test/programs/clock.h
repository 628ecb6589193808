// This is apart from check.h, which must also compile as plain ISO C.
#pragma once
#include <time.h>

// Unlike MPI_Wtime, this is sure to be the same for all the ranks of a node.
static inline double system_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}
