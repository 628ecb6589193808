// The operations behind the program's requests.
//
// A handle is not always one request's alone: an MPI may give the same one to every send that was complete at once,
// and another thread may get a handle again before this one has noted that it was freed. So a handle leads to its
// latest request, and a call remembers the entries that it was given by their generations.
#include <stdlib.h>

#include "layer.h"

// The entries are chained by handle. A link is an index plus one.
enum { chain_count = 1 << 13 };
static uint32_t chains[chain_count];
static uint32_t reusable;

static uint32_t *link_to(word handle) {
  uint32_t *link = &chains[spread(handle) % chain_count];
  while (*link && record->requests[*link - 1].handle != handle) link = &record->requests[*link - 1].next;
  return link;
}

static struct watch_request *find(word handle) {
  uint32_t link = *link_to(handle);
  return link ? &record->requests[link - 1] : NULL;
}

static void unlist(struct watch_request *request) {
  if (request->listed) *link_to(request->handle) = request->next;
  request->listed = false;
}

static void release(struct watch_request *request) {
  unlist(request);
  request->active = false;
  request->generation++;
  request->next = reusable;
  reusable = request - record->requests + 1;
}

static void displace(struct watch_request *old) {
  if (old->active && old->operation.kind == watch_receive) {
    // The thread that has completed it is about to count it. If there is none, the counts have missed a message.
    unlist(old);
    if (!record->threaded) doubt(watch_call_missed);
  } else {
    release(old);
  }
}

// Returns NULL if the table is full.
static struct watch_request *add(word made) {
  word handle = handle_at(made, 0);
  struct watch_request *old = find(handle);
  if (old) displace(old);
  uint32_t link = reusable;
  if (link) {
    reusable = record->requests[link - 1].next;
  } else if (record->request_count < watch_most_requests) {
    link = ++record->request_count;
  } else {
    doubt(watch_table_full);
    return NULL;
  }
  struct watch_request *request = &record->requests[link - 1];
  *request = (struct watch_request){.handle = handle, .generation = request->generation, .listed = true};
  *link_to(handle) = link;
  return request;
}

void add_request(word made, const struct watch_operation *operation) {
  struct watch_request *request = add(made);
  if (!request) return;
  request->operation = *operation;
  request->active = true;
}

void add_persistent(word made, enum watch_kind kind, word comm, int peer, int tag, int64_t bytes) {
  struct watch_request *request = add(made);
  if (!request) return;
  describe_message(&request->operation, kind, comm, peer, tag);
  request->operation.bytes = bytes;
  request->persistent = true;
}

// A request without an entry is opaque.
void add_opaque(word made) {
  struct watch_request *old = find(handle_at(made, 0));
  if (old) displace(old);
}

void start_requests(int count, word requests) {
  for (int i = 0; requests && i < count; i++) {
    struct watch_request *request = find(handle_at(requests, i));
    if (!request || !request->persistent) continue;
    start_operation(&request->operation);
    request->active = true;
    request->cancelled = false;
  }
}

// Returns NULL if there is no memory.
int *room_for_statuses(struct thread *thread, int count) {
  if (count > thread->statuses_room) {
    free(thread->statuses);
    thread->statuses = calloc(count, abi.status_length * sizeof(int));
    thread->statuses_room = thread->statuses ? count : 0;
  }
  return thread->statuses;
}

static bool make_room_to_await(struct thread *thread, int count) {
  if (count > thread->awaited_room) {
    free(thread->awaited);
    thread->awaited = calloc(count, sizeof *thread->awaited);
    thread->awaited_room = thread->awaited ? count : 0;
  }
  return count <= thread->awaited_room;
}

static bool is_ignored(word statuses) { return statuses == abi.status_ignore || statuses == abi.statuses_ignore; }

// Marks the requests of a wait or a test, and gives the statuses to pass on.
word await_requests(struct thread *thread, int count, word requests, word statuses, int status_count) {
  struct watch_thread *shared = thread->shared;
  thread->awaited_count = 0;
  if (!requests || !make_room_to_await(thread, count)) {
    if (count > 0) doubt(watch_call_missed);
    return statuses;
  }
  bool statuses_needed = false;
  for (int i = 0; i < count; i++) {
    word handle = handle_at(requests, i);
    thread->awaited[thread->awaited_count++].index = 0;
    if (handle == abi.request_null.value) continue;
    struct watch_request *request = find(handle);
    if (!request) shared->awaits_unknown = true;
    if (!request || !request->active) continue;
    request->stamp = shared->stamp;
    thread->awaited[i] = (struct awaited){.index = request - record->requests + 1, .generation = request->generation};
    if (request->cancelled || needs_status(&request->operation)) statuses_needed = true;
  }
  int *room = statuses_needed && is_ignored(statuses) ? room_for_statuses(thread, status_count) : NULL;
  return room ? (word)room : statuses;
}

static void count_completed(const struct watch_request *request, const int *status) {
  bool status_needed = request->cancelled || needs_status(&request->operation);
  if (status_needed && !status) {
    doubt(watch_request_withdrawn);
    return;
  }
  int cancelled = 0;
  if (request->cancelled) ASK(PMPI_Test_cancelled, (word)status, (word)&cancelled);
  if (!cancelled) {
    count_received(&request->operation, status);
  } else if (request->operation.kind != watch_receive) {
    doubt(watch_request_withdrawn);
  }
}

static void complete(const struct thread *thread, int which, word statuses, int status_index) {
  if (which < 0 || which >= thread->awaited_count || thread->awaited[which].index == 0) return;
  struct watch_request *request = &record->requests[thread->awaited[which].index - 1];
  if (request->generation != thread->awaited[which].generation || !request->active) return;
  count_completed(request, is_ignored(statuses) ? NULL : (const int *)statuses + status_index * abi.status_length);
  request->active = false;
  if (!request->persistent) release(request);
}

void complete_all(struct thread *thread, word statuses) {
  for (int i = 0; i < thread->awaited_count; i++) complete(thread, i, statuses, i);
}

// The count and the indices may be MPI_UNDEFINED, which is negative.
void complete_some(struct thread *thread, int count, word indices, word statuses) {
  for (int i = 0; i < count; i++) complete(thread, ((const int *)indices)[i], statuses, i);
}

void note_cancel(word pointer) {
  struct watch_request *request = pointer ? find(handle_at(pointer, 0)) : NULL;
  if (request) request->cancelled = true;
}

// Nothing will tell what a receive gets once it is freed, or whether a send was withdrawn.
void note_request_free(word pointer) {
  struct watch_request *request = pointer ? find(handle_at(pointer, 0)) : NULL;
  if (!request) return;
  bool outcome_matters = request->cancelled || request->operation.kind == watch_receive;
  if (request->active && outcome_matters) doubt(watch_request_withdrawn);
  release(request);
}
