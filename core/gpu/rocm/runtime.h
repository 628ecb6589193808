// Questions for the ROCm runtime that the program has loaded. The last two need rocm_loaded to have been true.
#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)
bool rocm_loaded(void);
bool rocm_started(void);
bool rocm_on_gpu(uintptr_t address);
#pragma GCC visibility pop
