#include <stdbool.h>

bool cuda_driver_started(void);
