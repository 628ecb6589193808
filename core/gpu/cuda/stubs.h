#include <stdbool.h>

bool ryk_cuda_started(void);
