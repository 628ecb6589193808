// Go's threads unblock a few signals whatever mask they inherit, and so would take a SIGCHLD that the host means
// to sigwait for, or run its SIGPROF handler. The runtime has no setting for that, so this edits its table before it starts.
#define _GNU_SOURCE
#include <signal.h>
#include <string.h>

#include "front.h"

// From late_start.ld, and weak so that a plain go build links.
extern char go_data[] __attribute__((weak, visibility("hidden"))), go_data_end[] __attribute__((weak, visibility("hidden")));
extern const char __ehdr_start[] __attribute__((visibility("hidden")));

// An element of runtime.sigtable, which has no symbol that C could name.
struct go_signal {
  int32_t flags;
  const char *name;
  size_t name_length;
};

static bool starts_table(const struct go_signal *entry) {
  static const char first[] = "SIGNONE: no trap";
  return entry->name_length == strlen(first) && entry->name > __ehdr_start && entry->name < go_data &&
         memcmp(entry->name, first, strlen(first)) == 0;
}

void ryk_keep_signals_from_go(void) {
  enum { unblock = 1 << 7, first_real_time = 34 };
  static const int asynchronous[] = {SIGSTKFLT, SIGCHLD, SIGPROF, first_real_time};
  for (char *at = go_data; at + NSIG * sizeof(struct go_signal) <= go_data_end; at += sizeof(void *)) {
    struct go_signal *table = (struct go_signal *)at;
    if (!starts_table(table)) continue;
    for (size_t i = 0; i < sizeof asynchronous / sizeof *asynchronous; i++) table[asynchronous[i]].flags &= ~unblock;
    return;
  }
}
