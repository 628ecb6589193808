// Go needs the default floating-point mode, and the program must get back its own, flags included.
// Writing the control register is slow and reading it is not, so it is written only when it differs.
#pragma once

#if defined __x86_64__
#include <xmmintrin.h>

typedef unsigned ryk_float_state;

// Sets the default mode, and returns the state that it found.
static inline ryk_float_state ryk_float_reset(void) {
  const unsigned flags = 0x3f;
  const unsigned default_mode = 0x1f80;
  unsigned found = _mm_getcsr();
  if ((found & ~flags) != default_mode) _mm_setcsr(default_mode);
  return found;
}

static inline void ryk_float_restore(ryk_float_state state) {
  if (_mm_getcsr() != state) _mm_setcsr(state);
}

#elif defined __aarch64__

typedef struct {
  unsigned long mode, flags;
} ryk_float_state;

static inline ryk_float_state ryk_float_reset(void) {
  ryk_float_state found;
  __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(found.mode), "=r"(found.flags));
  if (found.mode) __asm__ volatile("msr fpcr, xzr");
  return found;
}

static inline void ryk_float_restore(ryk_float_state state) {
  if (state.mode) __asm__ volatile("msr fpcr, %0" : : "r"(state.mode));
  __asm__ volatile("msr fpsr, %0" : : "r"(state.flags));
}

#else
#error "Rankyoke supports x86-64 and AArch64"
#endif
