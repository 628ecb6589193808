// Lets a seeded program keep its arrays in other memory, and still give the same results. MEMORY is device,
// or mixed for any kind on any rank. The program fills an array and calls put, passes ON(address) to MPI, and reads
// through seen.
#pragma once
#include "../gpu_memory.h"

static struct mirror {
  char *host, *elsewhere;
  size_t size;
  enum memory kind;
} mirrors[3];

static inline struct mirror *mirror_of(const void *address) {
  for (struct mirror *m = mirrors; m < mirrors + COUNT(mirrors); m++)
    if (m->elsewhere && (size_t)((const char *)address - m->host) < m->size) return m;
  return NULL;
}

static inline void *ON(const void *address) {
  struct mirror *m = mirror_of(address);
  return m ? m->elsewhere + ((const char *)address - m->host) : (void *)address;
}

static inline int host_can_read(const struct mirror *m) { return m->kind == host_memory || m->kind == pinned_memory; }

static inline void put(const void *address, size_t bytes) {
  struct mirror *m = mirror_of(address);
  if (!m) return;
  if (host_can_read(m))
    memcpy(ON(address), address, bytes);
  else
    to_gpu(ON(address), address, bytes);
}

static inline uint64_t seen(void *address, size_t bytes) {
  struct mirror *m = mirror_of(address);
  if (m && host_can_read(m))
    memcpy(address, ON(address), bytes);
  else if (m)
    from_gpu(address, ON(address), bytes);
  return digest(address, bytes);
}

// Called between rounds. Now and then an array is freed and allocated again, most likely at an address that others have
// mapped.
static inline void move_mirrors(uint64_t *random) {
  const char *memory = getenv("MEMORY");
  if (memory && !mirrors->elsewhere) start_gpu();
  for (struct mirror *m = mirrors; memory && m < mirrors + COUNT(mirrors) && m->host; m++) {
    if (m->elsewhere && next_random(random) % 4) continue;
    if (m->elsewhere) gpu_free(m->kind, m->elsewhere);
    m->kind =
        strcmp(memory, "mixed") == 0 && next_random(random) % 2 ? next_random(random) % memory_kinds : device_memory;
    m->elsewhere = gpu_alloc(m->kind, m->size);
  }
}

#define MIRROR(index, array) (mirrors[index] = (struct mirror){.host = (char *)array, .size = sizeof array})
