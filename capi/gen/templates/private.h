// What the library exports for its own Fortran module and standard-name layer. Programs do not call these.
#pragma once

#include "../include/rankyoke.h"

// Marks an array of 64-bit counts for abi.Counts. NULL stays NULL.
static inline uintptr_t ryk_mark_wide(const void *counts) {
  return counts ? (uintptr_t)counts | (uintptr_t)1 << 63 : 0;
}

