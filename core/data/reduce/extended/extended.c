#include "extended.h"

#include <stdbool.h>
#include <string.h>

#ifdef __x86_64__
typedef __float128 quad_float;
#else
typedef long double quad_float;
#endif

static bool takes_pairs(enum extended_op op) {
  return op == EXTENDED_COMPLEX_PROD || op == EXTENDED_MINLOC || op == EXTENDED_MAXLOC;
}

// Elements are copied in and out, because shared memory holds them at any multiple of 8.
#define DEFINE_COMBINE(name, T)                                                                  \
  static void name(enum extended_op op, char *dst, const char *a, const char *b, size_t bytes) { \
    size_t step = takes_pairs(op) ? 2 * sizeof(T) : sizeof(T);                                   \
    for (size_t at = 0; at < bytes; at += step) {                                                \
      struct {                                                                                   \
        T value;                                                                                 \
        union {                                                                                  \
          T imaginary;                                                                           \
          int index;                                                                             \
        };                                                                                       \
      } x, y, z;                                                                                 \
      memcpy(&x, a + at, step);                                                                  \
      memcpy(&y, b + at, step);                                                                  \
      memset(&z, 0, sizeof z);                                                                   \
      switch (op) {                                                                              \
      case EXTENDED_SUM: z.value = x.value + y.value; break;                                     \
      case EXTENDED_PROD: z.value = x.value * y.value; break;                                    \
      case EXTENDED_MIN: z.value = x.value < y.value ? x.value : y.value; break;                 \
      case EXTENDED_MAX: z.value = x.value > y.value ? x.value : y.value; break;                 \
      case EXTENDED_COMPLEX_PROD:                                                                \
        z.value = x.value * y.value - x.imaginary * y.imaginary;                                 \
        z.imaginary = x.value * y.imaginary + x.imaginary * y.value;                             \
        break;                                                                                   \
      case EXTENDED_MINLOC:                                                                      \
        z = x.value < y.value || (x.value == y.value && x.index < y.index) ? x : y;              \
        break;                                                                                   \
      case EXTENDED_MAXLOC:                                                                      \
        z = x.value > y.value || (x.value == y.value && x.index < y.index) ? x : y;              \
        break;                                                                                   \
      }                                                                                          \
      memcpy(dst + at, &z, step);                                                                \
    }                                                                                            \
  }

DEFINE_COMBINE(combine_long_double, long double)
DEFINE_COMBINE(combine_quad, quad_float)

void extended_combine(enum extended_format format, enum extended_op op, uintptr_t dst, uintptr_t a, uintptr_t b,
                      size_t bytes) {
#ifdef __x86_64__
  // The x87 unit has its own traps, flags and rounding, which the C front does not save.
  struct { char bytes[28]; } host;
  __asm__ volatile("fnstenv %0\n\tfninit" : "=m"(host) : : "memory");
#endif
  if (format == EXTENDED_QUADRUPLE) combine_quad(op, (char *)dst, (const char *)a, (const char *)b, bytes);
  else combine_long_double(op, (char *)dst, (const char *)a, (const char *)b, bytes);
#ifdef __x86_64__
  __asm__ volatile("fldenv %0" : : "m"(host) : "memory");
#endif
}
