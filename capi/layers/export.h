// How a layer names its symbols. Whatever is not marked stays hidden.
#pragma once

#define EXPORTED __attribute__((visibility("default")))

// A second name for a function of the same file. It is weak, as in the MPIs that the layers replace.
#define ALIAS(name, original) ALIAS_NAMED(#name, #original)
#define ALIAS_NAMED(name, original) __asm__(".weak " name "\n.type " name ", %function\n.set " name ", " original)

// Defines PMPI_name, and MPI_name as the name that a profiler replaces.
#define PROFILED(result, name, ...) \
  ALIAS(name, P##name);             \
  EXPORTED result P##name(__VA_ARGS__)
