// A SCENARIO that keeps count, so that a program does not report success for a name that it does not know.
#pragma once
#include "check.h"

static int scenarios_run;

static inline int start_scenario(int argc, char **argv, const char *name) {
  if (argc < 2 || strcmp(argv[1], name) != 0) return 0;
  scenarios_run++;
  return 1;
}

#undef SCENARIO
#define SCENARIO(name) if (start_scenario(argc, argv, name))
