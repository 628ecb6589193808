#ifndef RANKYOKE_ANSWERS_H
#define RANKYOKE_ANSWERS_H

#include <stdint.h>

// Go writes this as abi.Answers, which describes the bits.
struct ryk_answers {
  int32_t phase;
  uint32_t devices;
  uint64_t comms[1024];
  uintptr_t call_back;
  uint32_t standard_names;
};

#endif
