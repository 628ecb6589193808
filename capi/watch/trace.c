// The starts and ends of calls, in a ring from which the watcher writes the trace.
#define _GNU_SOURCE
#include <time.h>

#include "layer.h"

static bool has_room(void) { return record->events_written - LOAD(record->events_read) < watch_event_count; }

void add_event(const struct thread *thread, enum watch_category category) {
  if (!LOAD(record->traced)) return;
  if (!has_room() && !await_watcher(has_room)) {
    STORE(record->traced, false);
    return;
  }
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  uint64_t number = record->events_written;
  record->events[number % watch_event_count] = (struct watch_event){
      .time = now.tv_sec * 1000000000ll + now.tv_nsec,
      .name = thread->shared->call,
      .thread = thread->shared - record->threads,
      .category = category,
  };
  STORE(record->events_written, number + 1);
  if ((number + 1) % (watch_event_count / 4) == 0) wake_watcher();
}
