// Watches the memory that Go's runtime asks for. It cannot go on after a refusal, and would print a stack dump.
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/mman.h>

#include "front.h"

extern uintptr_t __real_x_cgo_mmap(void *, uintptr_t, int32_t, int32_t, int32_t, uint32_t) __attribute__((weak));
extern void __real_x_cgo_thread_start(void *) __attribute__((weak));

static bool wrapped;

// Go reserves this in pieces. Asking for all of it first lets the report say how much is needed.
void ryk_check_address_space(void) {
  const size_t needed = (size_t)1800 << 20;
  void *room = mmap(NULL, needed, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) host_end_without_memory(needed, PROT_NONE);
  munmap(room, needed);
}

bool ryk_go_memory_is_wrapped(void) { return __atomic_load_n(&wrapped, __ATOMIC_RELAXED); }

// Go's calls to mmap come here.
uintptr_t __wrap_x_cgo_mmap(void *hint, uintptr_t length, int32_t protection, int32_t flags, int32_t file,
                            uint32_t offset) {
  __atomic_store_n(&wrapped, true, __ATOMIC_RELAXED);
  uintptr_t start = __real_x_cgo_mmap(hint, length, protection, flags, file, offset);
  host_check_mapping(start, length, protection);
  bool reserves_heap = protection == PROT_NONE && hint && !(flags & MAP_FIXED);
  if (reserves_heap) ryk_explain_heap_to_valgrind(start, length);
  return start;
}

// Go aborts if it cannot allocate the few bytes that describe a new thread.
void __wrap_x_cgo_thread_start(void *start) {
  enum { description_size = 24, heap_growth = 1 << 20 };
  void *volatile room = malloc(description_size);
  if (!room) host_end_without_memory(heap_growth, PROT_READ | PROT_WRITE);
  free(room);
  __real_x_cgo_thread_start(start);
}
