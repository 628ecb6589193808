// What the site engine calls, beside the PMPI_ names. It tells the layer of the waits that bypass the site's MPI.
#include "layer.h"

// The library is a handle from dlopen, or NULL if the program has linked its MPI.
EXPORTED void ryk_watch_attach(void *library, const char *settings, const char *(*origin)(uint64_t frames[3])) {
  if (library) use_library(library);
  use_settings(settings);
  site_origin = origin;
}

// The program may have initialized its MPI before the layer was loaded.
EXPORTED void ryk_watch_start(word own_names) {
  before_init(0);
  after_init(0);
  if (record) record->own_names = own_names;
}

// Gives the MPI's own function, for a call that must not be noted.
EXPORTED void *ryk_watch_unwatched(const char *symbol) { return mpi_function(symbol); }

// Begins a wait in shared memory: a collective of that kind, or something opaque if the kind is NULL.
// Returns what ryk_watch_end needs.
EXPORTED struct thread *ryk_watch_begin(const char *kind, word comm, word root, word bytes) {
  static THREAD_LOCAL struct entry entry;
  struct thread *current = current_thread();
  if (!record || (current && current->entry)) return NULL;
  entry = (struct entry){.name = kind ? kind : "a wait", .category = watch_waiting_call};
  lock();
  entry.name_index = index_of_name(entry.name);
  unlock();
  struct thread *thread = enter_lastingly(&entry, 0);
  if (!thread) return NULL;
  if (kind) note_collective(thread, comm, watch_communicator, root, bytes);
  pass_on(thread);
  return thread;
}

EXPORTED void ryk_watch_end(struct thread *thread) {
  if (!thread) return;
  come_back(thread, true);
  leave(thread);
}

// Says that the thread is in a call that blocks, and polls on its behalf. The first time, it drops what was polled
// before that call.
EXPORTED void ryk_watch_spin(word first) {
  struct thread *thread = current_thread();
  if (!record || !thread || thread->entry) return;
  lock();
  if (first) forget_awaited(thread);
  STORE(record->spins, record->spins + 1);
  unlock();
}
