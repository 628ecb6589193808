#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum extended_op {
  EXTENDED_SUM,
  EXTENDED_PROD,
  EXTENDED_MIN,
  EXTENDED_MAX,
  EXTENDED_COMPLEX_PROD,
  EXTENDED_MINLOC,
  EXTENDED_MAXLOC
};

void extended_combine(bool quad, enum extended_op op, uintptr_t dst, uintptr_t a, uintptr_t b, size_t bytes);
