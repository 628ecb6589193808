// The standard names are hidden, so that a site's MPI that is loaded later never finds ours in place of its own.
#pragma once

#include "../private_gen.h"

// Only the layers of capi/layers export any.
#ifdef RYK_EXPORT_NAMES
#pragma GCC visibility push(default)
#else
#pragma GCC visibility push(hidden)
#endif
#include "include/mpi.h"

#define WEAK_NAME(name, original) extern __typeof__(original) name __attribute__((weak, alias(#original)))
