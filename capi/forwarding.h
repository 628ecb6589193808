// What the front needs to pass a plain message to the site's MPI by itself. Go sees it as abi.Forwarding, which
// describes the fields.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { ryk_forwarded_comms = 64, ryk_forwarded_types = 256, ryk_forwarded_slots = 1024, ryk_site_status_length = 8 };

enum ryk_forwarded_kind { ryk_forwarded_send, ryk_forwarded_receive };

struct ryk_forwarded {
  uint32_t handle, upcoming, place;
  int32_t kind, done, code;
  int32_t peer, tag;
  uintptr_t comm, buffer, datatype;
  intptr_t count;
  uintptr_t call_site[2];
  intptr_t theirs;
  int32_t status[ryk_site_status_length];
};

struct ryk_forwarded_comm {
  uintptr_t ours;
  intptr_t theirs, size;
};

// Go sees this as host.OwnMemory.
struct ryk_own_memory {
  uintptr_t variables, variables_size, stack, stack_size, heap;
  const volatile uintptr_t *heap_end;
};

struct ryk_forwarding {
  uint32_t on, wants_go, failed;
  uint32_t pending, lent;
  int32_t any_source, any_tag, tag_limit;
  int32_t source_word, tag_word, low_word;
  const uintptr_t *const volatile *gpu_watch;
  bool (*const volatile *is_on_gpu)(uintptr_t);
  const volatile struct ryk_own_memory *own_memory;
  const volatile uint32_t *untraced;
  uintptr_t send, receive, start_send, start_receive, wait, test;
  intptr_t byte_type;
  uint8_t sizes[ryk_forwarded_types];
  struct ryk_forwarded_comm comms[ryk_forwarded_comms];
  struct ryk_forwarded outgoing, incoming;
  uint32_t order[ryk_forwarded_slots];
  struct ryk_forwarded slots[ryk_forwarded_slots];
};
