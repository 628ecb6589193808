// A vendor's extension that Rankyoke lacks is defined, so that a program which names it loads, and fails when called.
#pragma once

#include <stdbool.h>

#include "../private_gen.h"
#include "export.h"

// The arguments are unknown, so the error goes to the handler for calls that have no object.
#define REFUSE(name) their_code(ryk_private_refuse(name, "this extension of the program's own MPI", false))
#define REFUSED(name) \
  PROFILED(int, name, void) { return REFUSE(#name); }
