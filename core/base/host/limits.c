// Finds which limit has refused memory or a thread. Go cannot go on without either, and would print a stack dump.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "last_report.h"

// Leaves the text empty if the file cannot be read.
static void read_start(const char *path, char *text, size_t room) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t length = read(file, text, room - 1);
  text[length > 0 ? length : 0] = '\0';
  close(file);
}

static long count_mappings(void) {
  char block[4096];
  long lines = 0;
  int file = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  for (;;) {
    ssize_t length = read(file, block, sizeof block);
    if (length <= 0) break;
    for (ssize_t i = 0; i < length; i++) lines += block[i] == '\n';
  }
  close(file);
  return lines;
}

static _Noreturn void end_at_limit(const char *cause, const char *remedy) {
  host_let_first_rank_report();
  host_end(NULL, cause, remedy);
}

static void check_mappings(void) {
  // A thread's stack takes two, and a mapping may split another.
  enum { margin = 8 };
  char text[32];
  read_start("/proc/sys/vm/max_map_count", text, sizeof text);
  long most = atol(text);
  if (most == 0 || count_mappings() + margin < most) return;
  char cause[200];
  snprintf(cause, sizeof cause, "the process has used up its %ld memory mappings", most);
  end_at_limit(cause,
               "free the communicators, windows and mapped files that are no longer used, "
               "or ask the administrator to raise vm.max_map_count");
}

static void check_limit(int resource, size_t used, size_t wanted, const char *what, const char *remedy) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY || used + wanted <= limit.rlim_cur) return;
  char cause[200];
  snprintf(cause, sizeof cause, "the process may have %zu KiB of %s; it has %zu KiB, and Rankyoke needs %zu KiB more",
           (size_t)limit.rlim_cur >> 10, what, used >> 10, wanted >> 10);
  end_at_limit(cause, remedy);
}

void host_end_without_memory(size_t bytes, int protection) {
  check_mappings();

  char text[200];
  read_start("/proc/thread-self/statm", text, sizeof text);
  size_t mapped_pages = 0;
  size_t data_pages = 0;
  sscanf(text, "%zu %*u %*u %*u %*u %zu", &mapped_pages, &data_pages);
  size_t page = sysconf(_SC_PAGESIZE);
  if (protection & PROT_WRITE) {
    check_limit(RLIMIT_DATA, data_pages * page, bytes, "data", "raise ulimit -d, or have the program allocate less");
  }
  check_limit(RLIMIT_AS, mapped_pages * page, bytes, "address space",
              "raise ulimit -v, or ask the scheduler to limit resident and not virtual memory; "
              "Rankyoke reserves 1.8 GB of address space, and uses little of it");

  char cause[200];
  snprintf(cause, sizeof cause, "the system has refused %zu KiB of memory", bytes >> 10);
  end_at_limit(cause,
               "run fewer ranks on the node, or have the program allocate less; "
               "a program that calls mlockall also needs ulimit -l unlimited");
}

uintptr_t host_check_mapping(uintptr_t result, size_t bytes, int protection) {
  bool is_error_number = result < 4096;
  if (is_error_number) host_end_without_memory(bytes, protection);
  return result;
}

// pthread_create gives one error number for both causes, so this tries the mappings of a stack by themselves.
static void check_room_for_stack(size_t bytes) {
  check_mappings();
  const int protection = PROT_READ | PROT_WRITE;
  void *stack = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack == MAP_FAILED) host_end_without_memory(bytes, protection);
  munmap(stack, bytes);
}

void host_await_thread(int attempts, const pthread_attr_t *attributes) {
  enum { most_attempts = 20, guard_size = 64 << 10 };
  if (attempts < most_attempts) {
    usleep(10 * 1000);
    return;
  }
  size_t stack_size = 0;
  pthread_attr_getstacksize(attributes, &stack_size);
  check_room_for_stack(stack_size + guard_size);
  end_at_limit("the system allows no more threads, and Rankyoke needs about seven in each process",
               "raise ulimit -u or the job's limit on tasks (pids.max), or run fewer ranks or threads on the node");
}
