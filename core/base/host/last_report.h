// Reports for when Go cannot run. They are plain C, and need no memory and no thread that they do not already have.
#pragma once

#include <pthread.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

// last_report.c

// Makes this process agree with the job at an address (RYK_JOB) on who reports. NULL leaves the job.
void host_share_reports(const char *address);
// Ends the job with one report. The call's name may be NULL.
_Noreturn void host_end(const char *call, const char *cause, const char *remedy);
// Gives rank 0 time to report a failure that every rank probably has, where the ranks share no memory.
void host_let_first_rank_report(void);

// limits.c: on failure each names the limit that is in the way, and ends the job.

_Noreturn void host_end_without_memory(size_t bytes, int protection);

// Waits before another attempt to make a thread, as Go would, since another may be about to end.
void host_await_thread(int attempts, const pthread_attr_t *attributes);

// Checks the result of one of Go's calls to mmap, which is an address or a small error number.
uintptr_t host_check_mapping(uintptr_t result, size_t bytes, int protection);

// runtime_failure.c

// Ends the job if the program has a handler that may have run on one of Go's stacks.
void host_blame_stray_handler(void);
// Stands in for the system call by which Go's runtime writes.
struct host_write {
  uintptr_t descriptor;
  const char *bytes;
  int32_t length;
};
int32_t host_runtime_write(const struct host_write *request);

#pragma GCC visibility pop
