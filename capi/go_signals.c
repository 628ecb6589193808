// Go's threads unblock a few signals whatever mask they inherit, and so would take a SIGCHLD that the host
// means to sigwait for, or run its SIGPROF handler. The runtime has no setting for that, so this edits its table.
#define _GNU_SOURCE
#include <string.h>

#include "front.h"

extern char go_data[] FROM_LINKER, go_data_end[] FROM_LINKER;
extern const char __ehdr_start[] __attribute__((visibility("hidden")));

// An element of runtime.sigtable, which has no symbol that C could name.
struct go_signal {
  int32_t flags;
  const char *name;
  size_t name_length;
};

static bool starts_table(const struct go_signal *entry) {
  static const char first_name[] = "SIGNONE: no trap";
  if (entry->name_length != strlen(first_name)) return false;
  bool points_to_constants = entry->name > __ehdr_start && entry->name < go_data;
  return points_to_constants && memcmp(entry->name, first_name, entry->name_length) == 0;
}

static struct go_signal *find_table(void) {
  for (char *at = go_data; at + NSIG * sizeof(struct go_signal) <= go_data_end; at += sizeof(void *)) {
    if (starts_table((struct go_signal *)at)) return (struct go_signal *)at;
  }
  return NULL;
}

// Returns false if the table is not as expected.
bool ryk_keep_signals_from_go(void) {
  enum { unblock_flag = 1 << 7, first_real_time_signal = 34 };
  static const int asynchronous[] = {SIGSTKFLT, SIGCHLD, SIGPROF, first_real_time_signal};
  struct go_signal *table = find_table();
  if (!table) return false;
  for (size_t i = 0; i < COUNT(asynchronous); i++) {
    struct go_signal *entry = &table[asynchronous[i]];
    if (!(entry->flags & unblock_flag)) return false;
    entry->flags &= ~unblock_flag;
  }
  return true;
}
