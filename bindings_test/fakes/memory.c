// The fake driver's memory and streams. The host cannot read device memory, freed addresses are used again at once,
// and queued work is done only when it is waited for, or one piece each time that it is asked after. Each process notes
// what it does in the file log.PID.
//   FAKE_IPC     refused, or wrong to map other memory than was asked for
//   FAKE_MAPPINGS  how many a process can have at once
//   FAKE_ROOM    how many bytes the GPU has. A stream, a kernel and pinned memory each need some to be free.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"

enum kind { vacant, plain, managed, pooled, pinned, imported };
enum { slots = 4096 };
static struct block {
  enum kind kind;
  uint64_t id, address;
  char *bytes;
  size_t size;
  int *context, device;
} blocks[slots];
static size_t used;
static int highest;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// A device address is a slot's number and an offset, above every host address.
static const uint64_t device_bit = 1ull << 58;

static struct block *block_at(uint64_t address) {
  struct block *b = &blocks[address >> 32 & (slots - 1)];
  if (address & device_bit) return b->kind && b->kind != pinned && address - b->address < b->size ? b : NULL;
  for (b = blocks; b <= blocks + highest; b++)
    if (b->kind == pinned && address - b->address < b->size) return b;
  return NULL;
}

char *bytes_at(uint64_t address, size_t size) {
  struct block *b = block_at(address);
  if (b && address - b->address + size <= b->size) return b->bytes + (address - b->address);
  fprintf(stderr, "fake driver: the GPU cannot reach %zu bytes at %#lx\n", size, address);
  abort();
}

int room_for(size_t size) {
  if (usable()) return no_context;
  const char *room = getenv("FAKE_ROOM");
  return used + size > (room ? strtoul(room, NULL, 0) : 1 << 30) ? out_of_memory : 0;
}

static int on_device(enum kind kind) { return kind == plain || kind == managed || kind == pooled; }

void note(const char *event) {
  int log = open(state_file("log"), O_WRONLY | O_APPEND | O_CREAT, 0600);
  dprintf(log, "%s\n", event);
  close(log);
}

static const char *file_of(uint64_t id) {
  char kind[32];
  sprintf(kind, "memory%lu", id);
  return state_file(kind);
}

// Makes a block, which maps another process's file if there is a path.
static int add(enum kind kind, uint64_t *address, size_t size, const char *path) {
  static uint64_t ids;
  int failed = room_for(kind == pinned ? 1 : kind == imported ? 0 : size);
  if (failed) return failed;
  pthread_mutex_lock(&lock);
  struct block *b = blocks;
  while (b->kind) b++;
  if (b - blocks > highest) highest = b - blocks;
  if (!path) ids++;
  int file = path ? open(path, O_RDWR) : open(file_of(ids), O_RDWR | O_CREAT, 0600);
  if (file < 0 || ftruncate(file, size)) abort();
  *b = (struct block){.kind = kind, .id = ids, .address = device_bit | (uint64_t)(b - blocks) << 32, .size = size};
  b->bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  cuCtxGetCurrent(&b->context);
  cuCtxGetDevice(&b->device);
  if (kind == pinned) b->address = (uint64_t)b->bytes;
  used += on_device(kind) ? size : 0;
  *address = b->address;
  pthread_mutex_unlock(&lock);
  return 0;
}

static int drop(struct block *b) {
  if (!b) return invalid_value;
  pthread_mutex_lock(&lock);
  munmap(b->bytes, b->size);
  if (b->kind != imported) unlink(file_of(b->id));
  used -= on_device(b->kind) ? b->size : 0;
  b->kind = vacant;
  pthread_mutex_unlock(&lock);
  return 0;
}

int cuMemAlloc_v2(uint64_t *address, size_t size) { return add(plain, address, size, NULL); }
int cuMemAllocManaged(uint64_t *address, size_t size) { return add(managed, address, size, NULL); }
int cuMemAllocAsync(uint64_t *address, size_t size) { return add(pooled, address, size, NULL); }
int cuMemHostAlloc(uint64_t *address, size_t size) {
  note("pin");
  return add(pinned, address, size, NULL);
}

int cuMemFree_v2(uint64_t address) { return usable() ? no_context : drop(block_at(address)); }
int cuMemFreeHost(uint64_t address) { return cuMemFree_v2(address); }

int cuMemGetAddressRange_v2(uint64_t *base, size_t *size, uint64_t address) {
  struct block *b = block_at(address);
  if (!b || b->kind == pinned) return not_found;
  *base = b->address;
  *size = b->size;
  return usable();
}

int cuPointerSetAttribute(void) { return 0; }
// A test may read this.
_Atomic long pointer_queries;

int cuPointerGetAttributes(unsigned count, const int *wanted, void **into, uint64_t address) {
  enum { context = 1, memory_type = 2, id = 7, is_managed = 8, ordinal = 9, has_ipc = 10, base = 11, size = 12 };
  pointer_queries++;
  struct block *found = block_at(address);
  struct block b = found ? *found : (struct block){0};
  for (unsigned i = 0; i < count; i++) switch (wanted[i]) {
    case context: *(int **)into[i] = b.kind == pooled ? NULL : b.context; break;
    case memory_type: *(int *)into[i] = !found ? 0 : b.kind == pinned ? 1 : 2; break;
    case id: *(uint64_t *)into[i] = b.id; break;
    case is_managed: *(int *)into[i] = b.kind == managed; break;
    case ordinal: *(int *)into[i] = b.device; break;
    case has_ipc: *(int *)into[i] = b.kind == plain; break;
    case base: *(uint64_t *)into[i] = b.address; break;
    case size: *(size_t *)into[i] = b.size; break;
    default: return invalid_value;
    }
  return 0;
}

typedef struct {
  uint64_t id, size, pid, unused[5];
} handle;

int cuIpcGetMemHandle(handle *h, uint64_t address) {
  struct block *b = block_at(address);
  if (!b || b->kind != plain) return invalid_value;
  *h = (handle){.id = b->id, .size = b->size, .pid = getpid()};
  return usable();
}

int cuIpcOpenMemHandle_v2(uint64_t *address, handle h) {
  const char *fault = getenv("FAKE_IPC");
  char path[4096];
  snprintf(path, sizeof path, "%s/memory%lu.%lu", getenv("FAKE_STATE"), h.id, h.pid);
  if (h.pid == (uint64_t)getpid() || (fault && strcmp(fault, "refused") == 0) || access(path, F_OK))
    return invalid_value;
  int mappings = 0;
  for (int i = 0; i <= highest; i++) mappings += blocks[i].kind == imported;
  if (getenv("FAKE_MAPPINGS") && mappings >= atoi(getenv("FAKE_MAPPINGS"))) return out_of_memory;
  note("map");
  return add(fault ? plain : imported, address, h.size, fault ? NULL : path);
}

int cuIpcCloseMemHandle(uint64_t address) {
  note("unmap");
  return cuMemFree_v2(address);
}

int cuMemcpyHtoD_v2(uint64_t to, void *from, size_t size) {
  memcpy(bytes_at(to, size), from, size);
  return usable();
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) {
  memcpy(to, bytes_at(from, size), size);
  return usable();
}

int cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t size) {
  memcpy(bytes_at(to, size), bytes_at(from, size), size);
  return usable();
}

struct work {
  void (*run)(void *);
  void *argument;
  struct work *next;
};
struct stream {
  int *context, resets;
  struct work *first;
};

int cuCtxGetStreamPriorityRange(int *lowest, int *top) {
  *lowest = 0;
  *top = -1;
  return usable();
}

int cuStreamCreateWithPriority(struct stream **made) {
  *made = calloc(1, sizeof **made);
  cuCtxGetCurrent(&(*made)->context);
  (*made)->resets = resets;
  return room_for(1);
}

static int check(struct stream *stream) {
  int *context;
  cuCtxGetCurrent(&context);
  if (stream && stream->resets != resets) abort();
  return stream && stream->context != context ? no_context : usable();
}

int enqueue(struct stream *stream, void (*run)(void *), void *argument) {
  if (!stream) {
    run(argument);
    free(argument);
    return usable();
  }
  struct work **last = &stream->first;
  while (*last) last = &(*last)->next;
  *last = malloc(sizeof **last);
  **last = (struct work){.run = run, .argument = argument};
  return check(stream);
}

static void run_first(struct stream *stream) {
  struct work *w = stream->first;
  stream->first = w->next;
  w->run(w->argument);
  free(w->argument);
  free(w);
}

int cuStreamQuery(struct stream *stream) {
  if (!stream || !stream->first) return check(stream);
  run_first(stream);
  return not_ready;
}

int cuStreamSynchronize(struct stream *stream) {
  while (stream && stream->first) run_first(stream);
  return check(stream);
}

int cuStreamDestroy_v2(struct stream *stream) {
  int failed = check(stream);
  free(stream);
  return failed;
}

int cuCtxSynchronize(void) { return usable(); }

static void copy(void *argument) {
  const uint64_t *a = argument;
  memcpy(bytes_at(a[0], a[2]), bytes_at(a[1], a[2]), a[2]);
}

int cuMemcpyAsync(uint64_t to, uint64_t from, size_t size, struct stream *stream) {
  const uint64_t argument[] = {to, from, size};
  note(block_at(from)->kind == imported ? "fetch" : block_at(to)->kind == imported ? "deliver" : "copy");
  return enqueue(stream, copy, memcpy(malloc(sizeof argument), argument, sizeof argument));
}

void forget_memory(void) {
  for (struct block *b = blocks; b < blocks + slots; b++)
    if (b->kind) drop(b);
}
