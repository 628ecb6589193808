// What the parts of the fake driver share.
enum { most = 16, invalid_value = 1, out_of_memory = 2, not_initialized = 3, busy = 46, no_device = 100, no_context = 201, not_found = 500 };

// Returns 0 if this thread has a live context.
int usable(void);
