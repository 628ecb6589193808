#include <stdint.h>

enum { host_most_frames = 6 };

uintptr_t host_caller(void);
int host_frames(uintptr_t frame, uintptr_t into[host_most_frames]);
