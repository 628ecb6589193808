// The declarations are those of hsa.h and hsa_ext_amd.h. Before hsa_init, every call fails and starts nothing.
#include "runtime.h"

#include <dlfcn.h>
#include <stddef.h>

enum { success = 0, system_version_major = 0, agent_device = 17, device_is_gpu = 1 };
enum { pointer_allocated = 1, pointer_shared = 4 };

// The runtime fills no more than size bytes, so later fields may be left out.
struct pointer_info {
  uint32_t size, type;
  void *agent_base, *host_base;
  size_t bytes;
  void *user_data;
  uint64_t owner;
};

static int (*system_info)(int, void *);
static int (*agent_info)(uint64_t, int, void *);
static int (*pointer_info)(uintptr_t, struct pointer_info *, void *, void *, void *);

bool rocm_loaded(void) {
  static bool found;
  if (__atomic_load_n(&found, __ATOMIC_ACQUIRE)) return true;
  // The handle is kept, so that the functions stay in memory.
  void *runtime = dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (runtime) {
    system_info = (__typeof__(system_info))dlsym(runtime, "hsa_system_get_info");
    agent_info = (__typeof__(agent_info))dlsym(runtime, "hsa_agent_get_info");
    pointer_info = (__typeof__(pointer_info))dlsym(runtime, "hsa_amd_pointer_info");
  }
  dlerror();
  bool complete = system_info && agent_info && pointer_info;
  if (complete) __atomic_store_n(&found, true, __ATOMIC_RELEASE);
  return complete;
}

bool rocm_started(void) {
  uint16_t version;
  return system_info(system_version_major, &version) == success;
}

bool rocm_on_gpu(uintptr_t address) {
  struct pointer_info info = {.size = sizeof info};
  if (pointer_info(address, &info, NULL, NULL, NULL) != success) return false;
  if (info.type != pointer_allocated && info.type != pointer_shared) return false;
  // Pinned host memory is allocated too, but a CPU owns it.
  uint32_t device;
  return agent_info(info.owner, agent_device, &device) == success && device == device_is_gpu;
}
