// What the parts of the fake driver share.
#include <stddef.h>
#include <stdint.h>

// The most GPUs on a fake machine.
enum { most = 16 };

// CUDA's errors.
enum {
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  busy = 46,
  no_device = 100,
  no_context = 201,
  not_found = 500,
  not_ready = 600,
};

// driver.c. usable returns 0 if this thread has a live context.
extern int resets;
int usable(void);
const char *state_file(const char *kind);
int cuCtxGetCurrent(int **context);
int cuCtxGetDevice(int *device);

// memory.c
struct stream;
char *bytes_at(uint64_t address, size_t size);
int room_for(size_t size);
int enqueue(struct stream *stream, void (*run)(void *), void *allocated);
void note(const char *event);
__attribute__((weak)) void forget_memory(void);
