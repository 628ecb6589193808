// A fake of LLVM's OpenMP offload runtime, which starts CUDA and opens every device before main.
#include <stdlib.h>

int cuInit(unsigned flags);
int cuDeviceGetCount(int *count);
int cuDeviceGetUuid_v2(unsigned char *uuid, int device);
int cuDevicePrimaryCtxRetain(void **context, int device);

static int devices, default_device;

__attribute__((constructor)) static void start(void) {
  const char *chosen = getenv("OMP_DEFAULT_DEVICE");
  if (chosen) default_device = atoi(chosen);
  if (cuInit(0) != 0) return;
  cuDeviceGetCount(&devices);
  void *context;
  for (int device = 0; device < devices; device++) cuDevicePrimaryCtxRetain(&context, device);
}

void __tgt_register_lib(void) {}

int omp_get_num_devices(void) { return devices; }

void omp_set_default_device(int device) { default_device = device; }

// Stands for a target region. It returns the number of the fake driver's GPU on which it would run, or -1 for the host.
int fake_target_region(void) {
  unsigned char uuid[16];
  if (default_device >= devices) return -1;
  cuDeviceGetUuid_v2(uuid, default_device);
  return uuid[3];
}
