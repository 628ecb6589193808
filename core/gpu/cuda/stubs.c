//go:build cu

// The driver's entry points, forwarded to a libcuda.so.1 that is loaded and started by the first real call.
#include <cuda.h>
#include <dlfcn.h>

#include "stubs.h"

static const char library[] = "libcuda.so.1";

// gorgonia.org/cu calls this as the runtime starts. The real one would fix CUDA_VISIBLE_DEVICES before binding.
CUresult cuInit(unsigned flags) {
  (void)flags;
  return (CUresult)CUDA_SUCCESS;
}

// Threads may race here: loading and starting twice is harmless.
static CUresult resolve(const char *symbol, void **entry) {
  void *driver = dlopen(library, RTLD_NOW);
  if (!driver) return (CUresult)CUDA_ERROR_NO_DEVICE;
  CUresult (*init)(unsigned) = (CUresult(*)(unsigned))dlsym(driver, "cuInit");
  void *found = dlsym(driver, symbol);
  if (!init || !found) return (CUresult)CUDA_ERROR_NOT_SUPPORTED;
  CUresult started = init(0);
  if (!started) __atomic_store_n(entry, found, __ATOMIC_RELEASE);
  return started;
}

#define CALL(name, symbol, parameters, arguments)                                              \
  CUresult name parameters {                                                                   \
    static void *entry;                                                                        \
    CUresult failed = __atomic_load_n(&entry, __ATOMIC_ACQUIRE) ? 0 : resolve(#symbol, &entry); \
    return failed ? failed : ((CUresult(*) parameters)entry)arguments;                         \
  }
#include <calls.h>

bool cuda_driver_started(void) {
  void *driver = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
  if (!driver) return false;
  CUresult (*count)(int *) = (CUresult(*)(int *))dlsym(driver, "cuDeviceGetCount");
  int devices;
  bool started = count && !count(&devices);
  dlclose(driver);
  return started;
}
