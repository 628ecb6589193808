package main

// Go's runtime prints a stack dump if it is refused memory or a thread, which may happen before main.
// The build sends its requests through these wrappers, which name the limit instead.

/*
#include "../../base/host/last_report.h"

extern int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) __attribute__((weak));
extern int __real_pthread_attr_init(pthread_attr_t *) __attribute__((weak));
extern uintptr_t __real_x_cgo_mmap(void *, uintptr_t, int32_t, int32_t, int32_t, uint32_t) __attribute__((weak));

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
  for (int attempts = 0;; attempts++) {
    int failure = __real_pthread_create(thread, attributes, run, argument);
    if (!failure) return 0;
    host_await_thread(attempts, attributes);
  }
}

// Fortran programs often run under a huge ulimit -s, which would otherwise be the size of each thread's stack.
int __wrap_pthread_attr_init(pthread_attr_t *attributes) {
  int failure = __real_pthread_attr_init(attributes);
  return failure ? failure : pthread_attr_setstacksize(attributes, 2 << 20);
}

uintptr_t __wrap_x_cgo_mmap(void *hint, uintptr_t length, int32_t protection, int32_t flags, int32_t file,
                            uint32_t offset) {
  uintptr_t start = __real_x_cgo_mmap(hint, length, protection, flags, file, offset);
  return host_check_mapping(start, length, protection);
}
*/
import "C"

import "rankyoke/core/base/host"

func init() { host.ExplainRuntimeFailures() }
