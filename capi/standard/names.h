// The standard names are hidden, so that a site's MPI that is loaded later never finds ours in place of its own.
#pragma once

#include "../private_gen.h"

#pragma GCC visibility push(hidden)
#include "include/mpi.h"

#define WEAK_NAME(name, original) extern __typeof__(original) name __attribute__((weak, alias(#original)))
