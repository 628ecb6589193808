// Reductions on the real types that Go lacks.
#pragma once
#include <stddef.h>
#include <stdint.h>

enum extended_format { EXTENDED_LONG_DOUBLE, EXTENDED_QUADRUPLE };

enum extended_op {
  EXTENDED_SUM,
  EXTENDED_PROD,
  EXTENDED_MIN,
  EXTENDED_MAX,
  EXTENDED_COMPLEX_PROD,
  EXTENDED_MINLOC,
  EXTENDED_MAXLOC
};

// Sets dst[i] = a[i] op b[i] over so many bytes.
void extended_combine(enum extended_format format, enum extended_op op, uintptr_t dst, uintptr_t a, uintptr_t b,
                      size_t bytes);
