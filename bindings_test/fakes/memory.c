#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

int cuStreamSynchronize(void) { return usable(); }

// A device address is a slot's number and an offset, above every host address.
enum { slots = 256 };
static struct { char *bytes; size_t size; } memory[slots];
static const uint64_t device_bit = 1ull << 62;
#define SLOT(address) memory[(address) >> 32 & (slots - 1)]
static char *bytes_at(uint64_t address) { return SLOT(address).bytes + (uint32_t)address; }

int cuMemAlloc_v2(uint64_t *address, size_t size) {
  static int next;
  if (usable() || size >> 30) return usable() ? no_context : 2;
  *address = device_bit | (uint64_t)(__atomic_fetch_add(&next, 1, __ATOMIC_RELAXED) % slots) << 32;
  return SLOT(*address).bytes = malloc(size), SLOT(*address).size = size, 0;
}
int cuMemFree_v2(uint64_t address) { return free(SLOT(address).bytes), SLOT(address).size = 0, usable(); }
int cuMemGetAddressRange_v2(uint64_t *base, size_t *size, uint64_t address) {
  if (!(address & device_bit) || (uint32_t)address >= SLOT(address).size) return not_found;
  return *base = address >> 32 << 32, *size = SLOT(address).size, usable();
}
int cuMemcpyHtoD_v2(uint64_t to, void *from, size_t size) { return memcpy(bytes_at(to), from, size), usable(); }
int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) { return memcpy(to, bytes_at(from), size), usable(); }
int cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t size) { return memcpy(bytes_at(to), bytes_at(from), size), usable(); }
