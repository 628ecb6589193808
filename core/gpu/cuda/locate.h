#include <stdbool.h>
#include <stdint.h>

struct cuda_watch {
  uintptr_t word;
  bool loaded;
};

struct cuda_pointer {
  uintptr_t context, base, size;
  uint64_t id;
  int memory_type, managed, ordinal, has_ipc;
  bool on_device;
};

struct cuda_watch cuda_watch(void);
bool cuda_installed(void);
struct cuda_pointer cuda_locate(uintptr_t address);
bool cuda_is_on_device(uintptr_t address);
