// GPU memory as a program gets it, from a driver that is loaded at the first use: the real one or the fake.
#pragma once
#include <dlfcn.h>

#include "check.h"

static inline void *driver_entry(const char *name) {
  static void *library;
  if (!library) CHECK(library = dlopen("libcuda.so.1", RTLD_NOW));
  return dlsym(library, name);
}

#define CU(name, ...) ((int (*)())driver_entry(name))(__VA_ARGS__)

static inline void start_gpu(void) {
  void *context;
  CHECK(CU("cuInit", 0) == 0 && CU("cuDevicePrimaryCtxRetain", &context, 0) == 0 &&
        CU("cuCtxSetCurrent", context) == 0);
}

enum memory { host_memory, pinned_memory, device_memory, managed_memory, pool_memory, memory_kinds };

static inline void *gpu_alloc(enum memory kind, size_t bytes) {
  static const char *const calls[] = {"", "cuMemHostAlloc", "cuMemAlloc_v2", "cuMemAllocManaged", "cuMemAllocAsync"};
  void *memory = NULL;
  if (kind == host_memory) return malloc(bytes);
  CHECK(CU(calls[kind], &memory, bytes, (long)(kind == managed_memory)) == 0 && CU("cuCtxSynchronize", 0) == 0);
  return memory;
}

static inline void gpu_free(enum memory kind, void *memory) {
  if (kind == host_memory)
    free(memory);
  else
    CHECK(CU(kind == pinned_memory ? "cuMemFreeHost" : "cuMemFree_v2", memory) == 0);
}

static inline void to_gpu(void *device, const void *host, size_t bytes) {
  if (!bytes) return;
  CHECK(CU("cuMemcpyHtoD_v2", device, host, bytes) == 0);
  CHECK(CU("cuStreamSynchronize", NULL) == 0);
}

static inline void from_gpu(void *host, const void *device, size_t bytes) {
  if (bytes) CHECK(CU("cuMemcpyDtoH_v2", host, device, bytes) == 0);
}

static inline void *current_context(void) {
  void *context;
  CHECK(CU("cuCtxGetCurrent", &context) == 0);
  return context;
}

// Allocates first, first + 1, and so on.
static inline int *gpu_sequence(int count, int first) {
  int *host = malloc(count * sizeof *host);
  int *device = gpu_alloc(device_memory, count * sizeof *host);
  for (int i = 0; i < count; i++) host[i] = first + i;
  to_gpu(device, host, count * sizeof *host);
  free(host);
  return device;
}

static inline void expect_sequence(const int *device, int count, int first, int step) {
  int *host = malloc(count * sizeof *host);
  from_gpu(host, device, count * sizeof *host);
  for (int i = 0; i < count; i++) CHECK(host[i] == first + i * step);
  free(host);
}
