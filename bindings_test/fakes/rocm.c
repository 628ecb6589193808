// A fake of ROCm's runtime, and of an OpenACC runtime that offloads to it, built as libhsa-runtime64.so.1.
// Like the real one, it answers no question before hsa_init.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { not_initialized = 0x100b, radeon = 8, gpu_agent = 1, allocated = 1 };

static bool started;
char fake_gpu_memory[64];

int hsa_init(void) {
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
  bool on_gpu = address - (uintptr_t)fake_gpu_memory < sizeof fake_gpu_memory;
  info->type = on_gpu ? allocated : 0;
  info->owner = on_gpu ? gpu_agent : 0;
  return started ? 0 : not_initialized;
}

int acc_get_num_devices(int type) { return type == radeon ? 8 : 0; }

void acc_set_device_num(int number, int type) { printf("steered to device %d of type %d\n", number, type); }

void acc_set_device_type(int type) { (void)type; }
