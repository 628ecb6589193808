// A fake of ROCm's runtime, and of an OpenACC runtime that offloads to it, built as libhsa-runtime64.so.1.
// Like the real one, it answers no question before hsa_init.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

enum { not_initialized = 0x100b, radeon = 8, gpu_agent = 1, allocated = 1, gpu_bytes = 4096 };

static bool started;
// As in the real one, this is a mapping of its own.
char *fake_gpu_memory;

int hsa_init(void) {
  if (!started) fake_gpu_memory = mmap(NULL, gpu_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  started = true;
  return 0;
}

int hsa_system_get_info(int attribute, uint16_t *version) {
  (void)attribute;
  *version = 1;
  return started ? 0 : not_initialized;
}

int hsa_agent_get_info(uint64_t agent, int attribute, uint32_t *device) {
  (void)attribute;
  *device = agent == gpu_agent;
  return started ? 0 : not_initialized;
}

struct pointer_info {
  uint32_t size, type;
  void *agent_base, *host_base;
  uint64_t bytes;
  void *user_data;
  uint64_t owner;
};

int hsa_amd_pointer_info(uintptr_t address, struct pointer_info *info) {
  bool on_gpu = address - (uintptr_t)fake_gpu_memory < gpu_bytes;
  info->type = on_gpu ? allocated : 0;
  info->owner = on_gpu ? gpu_agent : 0;
  return started ? 0 : not_initialized;
}

int acc_get_num_devices(int type) { return type == radeon ? 8 : 0; }

void acc_set_device_num(int number, int type) { printf("steered to device %d of type %d\n", number, type); }

void acc_set_device_type(int type) { (void)type; }
