// What Go and the C front leave for each other. Go sees it as abi.Answers, which describes the fields.
#pragma once

#include <stdint.h>

enum { ryk_cached_comms = 1024 };

struct ryk_flush_permit {
  uintptr_t win;
  const uint32_t *untraced;
  uint32_t first, ranks, left;
};

struct ryk_answers {
  int32_t phase;
  uint32_t devices;
  uint64_t comms[ryk_cached_comms];
  uintptr_t call_back;
  uint32_t standard_names;
  uint32_t threaded;
  uintptr_t call_site[2];
  uint32_t may_reside;
  uintptr_t forwarding;
  struct ryk_flush_permit flushes;
};
