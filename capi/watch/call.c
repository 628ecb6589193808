// The steps that every noted call takes, and the state of the thread that makes it.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer.h"

// Set while a Fortran entry is on the stack, to its return address.
THREAD_LOCAL uintptr_t fortran_caller;
// Set by the site engine. It gives the call of Rankyoke's that this thread is in, or NULL.
const char *(*site_origin)(uint64_t frames[3]);

static THREAD_LOCAL struct thread *this_thread;
static struct thread threads[watch_most_threads];
static uint64_t stamps;

static pthread_mutex_t tables = PTHREAD_MUTEX_INITIALIZER;

// The tables need no lock unless threads may call at once.
void lock(void) {
  if (record->threaded) pthread_mutex_lock(&tables);
}

void unlock(void) {
  if (record->threaded) pthread_mutex_unlock(&tables);
}

void doubt(enum watch_doubt reason) { record->doubt = reason; }

static void release_thread(void *shared) {
  STORE(((struct watch_thread *)shared)->state, watch_outside);
  STORE(((struct watch_thread *)shared)->id, 0);
}

static struct thread *add_thread(void) {
  static pthread_key_t at_exit;
  if (record->thread_count == 0) pthread_key_create(&at_exit, release_thread);
  uint32_t slot = 0;
  while (slot < record->thread_count && LOAD(record->threads[slot].id) != 0) slot++;
  if (slot == watch_most_threads) {
    doubt(watch_table_full);
    return NULL;
  }
  struct thread *thread = &threads[slot];
  thread->shared = &record->threads[slot];
  thread->shared->id = syscall(SYS_gettid);
  thread->entry = NULL;
  if (slot == record->thread_count) STORE(record->thread_count, slot + 1);
  pthread_setspecific(at_exit, thread->shared);
  this_thread = thread;
  return thread;
}

struct thread *current_thread(void) { return this_thread; }

// Index 0 is the empty name.
static uint32_t add_name(const char *name) {
  for (uint32_t i = 1; i < record->name_count; i++) {
    if (strcmp(record->names[i], name) == 0) return i;
  }
  uint32_t index = record->name_count ? record->name_count : 1;
  if (index == watch_most_names) return 0;
  strncpy(record->names[index], name, watch_name_length - 1);
  STORE(record->name_count, index + 1);
  return index;
}

// The name must last as long as the process, because it is remembered by its address.
uint32_t index_of_name(const char *name) {
  enum { cache_size = 256 };
  static struct {
    const char *name;
    uint32_t index;
  } cache[cache_size];
  size_t place = spread((uintptr_t)name) % cache_size;
  if (cache[place].name != name) {
    cache[place].name = name;
    cache[place].index = add_name(name);
  }
  return cache[place].index;
}

// Begins a new set of things that the thread waits for.
void forget_awaited(struct thread *thread) {
  struct watch_thread *shared = thread->shared;
  shared->stamp = ++stamps;
  shared->own[0].kind = watch_unused;
  shared->own[1].kind = watch_unused;
  shared->awaits_unknown = false;
}

// The watcher must see the new count before it can see any change to the tables.
static void mark_progress(struct watch_thread *shared) {
  STORE(shared->state, watch_outside);
  STORE(record->progress, record->progress + 1);
  __atomic_thread_fence(__ATOMIC_RELEASE);
}

static void note_origin(struct thread *thread, struct entry *entry, uintptr_t caller) {
  struct watch_thread *shared = thread->shared;
  if (!entry->name_index) entry->name_index = add_name(entry->name);
  shared->called_at = record->progress;
  const char *outer = site_origin ? site_origin(shared->frames) : NULL;
  // The library traces its own calls.
  thread->traced = !outer && record->traced;
  if (outer) {
    shared->call = index_of_name(outer);
    return;
  }
  shared->call = entry->name_index;
  shared->frames[0] = fortran_caller ? fortran_caller : caller;
  shared->frames[1] = 0;
}

// Returns NULL if the call is only to be passed on.
struct thread *enter(struct entry *entry, uintptr_t caller) {
  struct thread *thread = this_thread;
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  if (!record || (thread && thread->entry && frame < thread->frame)) return NULL;
  lock();
  // An error handler has left the last call by an exception or by longjmp.
  if (thread && thread->entry) doubt(watch_call_failed);
  if (!thread) thread = add_thread();
  if (!thread) {
    unlock();
    return NULL;
  }
  thread->entry = entry;
  thread->frame = frame;
  thread->waits_as = watch_awaiting_all;
  if (entry->category == watch_polling_call) {
    // A loop may poll several things in turn, and waits for any of them.
    if (thread->shared->state != watch_polling) forget_awaited(thread);
    STORE(record->polls, record->polls + 1);
  } else {
    mark_progress(thread->shared);
    forget_awaited(thread);
  }
  note_origin(thread, entry, caller);
  return thread;
}

// This is for a call that goes on when the function that enters it has returned.
struct thread *enter_lastingly(struct entry *entry, uintptr_t caller) {
  struct thread *thread = this_thread && this_thread->entry ? NULL : enter(entry, caller);
  if (thread) thread->frame = UINTPTR_MAX;
  return thread;
}

void pass_on(struct thread *thread) {
  enum watch_category category = thread->entry->category;
  if (category == watch_polling_call) STORE(thread->shared->state, watch_polling);
  if (category == watch_waiting_call) STORE(thread->shared->state, thread->waits_as);
  if (thread->traced) add_event(thread, category);
  unlock();
}

// Only a test or a probe can fail to get somewhere.
void come_back(struct thread *thread, bool got_somewhere) {
  lock();
  if (thread->traced) add_event(thread, watch_end_of_call);
  if (got_somewhere) mark_progress(thread->shared);
}

void leave(struct thread *thread) {
  thread->entry = NULL;
  unlock();
}

// A send from inside a send is the same message. Any other comes from a callback of the program's, and is not counted.
void note_nested_send(word comm) {
  struct thread *thread = this_thread;
  if (!record || !thread || !thread->entry || thread->entry->sends) return;
  lock();
  if (find_comm(comm, watch_communicator)) doubt(watch_call_missed);
  unlock();
}
