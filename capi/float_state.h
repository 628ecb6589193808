// Writing the control register is slow and reading it is not, so it is written only when it differs.
#ifndef RANKYOKE_FLOAT_STATE_H
#define RANKYOKE_FLOAT_STATE_H

#if defined __x86_64__
#include <xmmintrin.h>

typedef unsigned ryk_float_state;

static inline ryk_float_state ryk_float_reset(void) {
  const unsigned flags = 0x3f, default_mode = 0x1f80;
  unsigned host = _mm_getcsr();
  if ((host & ~flags) != default_mode) _mm_setcsr(default_mode);
  return host;
}

static inline void ryk_float_restore(ryk_float_state host) {
  if (_mm_getcsr() != host) _mm_setcsr(host);
}

#elif defined __aarch64__

typedef struct {
  unsigned long mode, flags;
} ryk_float_state;

static inline ryk_float_state ryk_float_reset(void) {
  ryk_float_state host;
  __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(host.mode), "=r"(host.flags));
  if (host.mode) __asm__ volatile("msr fpcr, xzr");
  return host;
}

static inline void ryk_float_restore(ryk_float_state host) {
  if (host.mode) __asm__ volatile("msr fpcr, %0" : : "r"(host.mode));
  __asm__ volatile("msr fpsr, %0" : : "r"(host.flags));
}

#else
#error "Rankyoke supports x86-64 and AArch64"
#endif

#endif
