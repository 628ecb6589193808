// Turns the last words of Go's runtime into a report that names their cause, in place of a stack dump.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "last_report.h"

// The library wraps sigaction, and this is the C library's own.
extern int __sigaction(int, const struct sigaction *, struct sigaction *);

void host_blame_stray_handler(void) {
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (__sigaction(number, NULL, &action) != 0) continue;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN || action.sa_flags & SA_ONSTACK) continue;
    char cause[300];
    snprintf(cause, sizeof cause,
             "the call has crashed, and the likely cause is the program's handler for signal %d (%s): it lacks "
             "SA_ONSTACK, so it overwrites the library's memory if the signal arrives during a call",
             number, strsignal(number));
    host_end(NULL, cause, "install that handler with SA_ONSTACK, or before the first call to the library");
  }
}

static _Noreturn void blame_closed_descriptor(void) {
  host_end(NULL, "the program has closed a file descriptor that belongs to the library",
           "close only the descriptors that the program has opened, or close the others before the first call");
}

// Go's timers need an epoll descriptor and an event descriptor.
static _Noreturn void blame_descriptors(void) {
  int spare = open("/", O_PATH | O_CLOEXEC);
  if (spare >= 0 || errno != EMFILE) blame_closed_descriptor();
  host_end(NULL, "the process has as many files open as it may, and Rankyoke needs a few more",
           "raise ulimit -n, or close the files that are no longer used");
}

static _Noreturn void explain(const char *line) {
  if (strstr(line, "epoll") || strstr(line, "eventfd") || strstr(line, "netpoll")) blame_descriptors();
  if (strstr(line, "out of memory") || strstr(line, "malloc failed")) host_end_without_memory(1 << 20, 0);
  host_blame_stray_handler();
  char cause[300];
  snprintf(cause, sizeof cause, "internal error, or memory that the program has overwritten (%s)",
           strstr(line, ": ") ? strstr(line, ": ") + 2 : line);
  host_end(NULL, cause,
           "check that threads call at once only at the thread level MULTIPLE, and run the program under valgrind; "
           "otherwise report this as a bug, with the output of a run with GOTRACEBACK=all");
}

static bool announces_failure(const char *line) {
  static const char *const starts[] = {"fatal", "panic", "runtime", "unexpected ", "signal ", "SIG"};
  for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
    if (strncmp(line, starts[i], strlen(starts[i])) == 0) return true;
  }
  return false;
}

// The runtime prints a line in pieces, under a lock of its own.
static void collect(const char *bytes, int length) {
  static char line[200];
  static size_t used;
  for (int i = 0; i < length; i++) {
    if (bytes[i] != '\n') {
      if (used < sizeof line - 1) line[used++] = bytes[i];
      continue;
    }
    line[used] = '\0';
    used = 0;
    if (announces_failure(line)) explain(line);
    if (line[0]) dprintf(STDERR_FILENO, "%s\n", line);
  }
}

int32_t host_runtime_write(const struct host_write *request) {
  if (request->descriptor == STDERR_FILENO) {
    collect(request->bytes, request->length);
    return request->length;
  }
  // Any other write wakes the runtime through its event descriptor, whose number may by now name a file of the user's.
  struct stat file;
  if (fstat(request->descriptor, &file) != 0 || file.st_mode & S_IFMT) blame_closed_descriptor();
  ssize_t written = write(request->descriptor, request->bytes, request->length);
  return written < 0 ? -errno : written;
}
