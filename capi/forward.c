// Passes plain messages to the site's MPI without entering Go: arrays of predefined types in host memory, with valid
// arguments, on one thread. Nothing is judged here. Each function either finishes a call that has succeeded, or returns
// false and leaves the call to Go, which takes over any request or failure that it finds in ryk_forwarding.
#include <limits.h>

#include "front.h"

struct ryk_forwarding ryk_forwarding;
static struct ryk_forwarding *const f = &ryk_forwarding;

typedef intptr_t word;
typedef int site_function(word, word, word, word, word, word, word);
typedef int site_completion(word, word, word);

static bool is_address(uintptr_t value) { return value >= 4096; }

static bool is_status(uintptr_t status) { return status == 0 || is_address(status); }

static bool is_open(void) { return !ryk_answers.threaded && *f->untraced; }

// Returns NULL for a communicator that only Go can use.
static const struct ryk_forwarded_comm *find_comm(uintptr_t handle) {
  const struct ryk_forwarded_comm *comm = &f->comms[handle % ryk_forwarded_comms];
  return handle && comm->ours == handle && is_open() ? comm : NULL;
}

// A message is five of a call's arguments.
struct message {
  uintptr_t buffer;
  intptr_t count;
  uintptr_t datatype;
  intptr_t peer, tag;
};

static struct message message_at(const uintptr_t *words) {
  return (struct message){
      .buffer = words[0], .count = (int)words[1], .datatype = words[2], .peer = (int)words[3], .tag = (int)words[4]};
}

// Returns -1 unless the buffer is a plain one.
static intptr_t length_of(const struct message *m) {
  uintptr_t index = m->datatype - (uintptr_t)RYK_DATATYPE_NULL;
  if (index >= ryk_forwarded_types || f->sizes[index] == 0 || m->count < 0 || !is_address(m->buffer)) return -1;
  intptr_t bytes = m->count * f->sizes[index];
  return bytes <= INT_MAX ? bytes : -1;
}

static bool is_own_memory(uintptr_t address) {
  const volatile struct ryk_own_memory *own = f->own_memory;
  if (address - own->stack < own->stack_size || address - own->variables < own->variables_size) return true;
  return own->heap_end && own->heap <= address && address < *own->heap_end;
}

static bool is_on_host(uintptr_t buffer) {
  if (**f->gpu_watch == 0 || is_own_memory(buffer)) return true;
  bool (*is_on_gpu)(uintptr_t) = *f->is_on_gpu;
  return is_on_gpu && !is_on_gpu(buffer);
}

static bool is_plain(const struct message *m, enum ryk_forwarded_kind kind, const struct ryk_forwarded_comm *comm) {
  if (!comm || length_of(m) < 0 || !is_on_host(m->buffer)) return false;
  bool receives = kind == ryk_forwarded_receive;
  bool has_peer = (m->peer >= 0 && m->peer < comm->size) || m->peer == RYK_PROC_NULL;
  bool has_tag = m->tag >= 0 && m->tag <= f->tag_limit;
  return (has_peer || (receives && m->peer == RYK_ANY_SOURCE)) && (has_tag || (receives && m->tag == RYK_ANY_TAG));
}

// The last argument is a status, a request, or nothing.
static int call_site(uintptr_t function, const struct message *m, const struct ryk_forwarded_comm *comm, void *last) {
  word peer = m->peer == RYK_ANY_SOURCE ? f->any_source : m->peer;
  word tag = m->tag == RYK_ANY_TAG ? f->any_tag : m->tag;
  return ((site_function *)function)(m->buffer, length_of(m), f->byte_type, peer, tag, comm->theirs, (word)last);
}

static void describe(struct ryk_forwarded *r, enum ryk_forwarded_kind kind, const struct message *m, uintptr_t comm) {
  r->kind = kind;
  r->done = m->peer == RYK_PROC_NULL;
  r->code = 0;
  r->peer = m->peer;
  r->tag = m->tag;
  r->comm = comm;
  r->buffer = m->buffer;
  r->datatype = m->datatype;
  r->count = m->count;
  r->theirs = 0;
}

// As in MPI, the error field is left alone.
static void report(const struct ryk_forwarded *r, uintptr_t address) {
  ryk_status *status = (ryk_status *)address;
  if (!status) return;
  ryk_status got = {.RYK_ERROR = status->RYK_ERROR};
  if (r->peer == RYK_PROC_NULL) {
    got.RYK_SOURCE = RYK_PROC_NULL;
    got.RYK_TAG = RYK_ANY_TAG;
  } else if (r->kind == ryk_forwarded_receive) {
    got.RYK_SOURCE = r->status[f->source_word];
    got.RYK_TAG = r->status[f->tag_word];
    // A plain message is shorter than 2 GiB, so the low word of its length is all of it.
    got.ryk_internal[0] = r->status[f->low_word];
  }
  *status = got;
}

// Ends a blocking call that has used `outgoing`, `incoming` or both.
static bool conclude(void) {
  if (f->outgoing.code == 0 && f->incoming.code == 0) return true;
  f->outgoing.done = true;
  f->incoming.done = true;
  f->failed = true;
  return false;
}

bool ryk_forward_send(const uintptr_t *words) {
  const struct ryk_forwarded_comm *comm = find_comm(words[5]);
  struct message out = message_at(words);
  if (!is_plain(&out, ryk_forwarded_send, comm)) return false;
  if (out.peer == RYK_PROC_NULL) return true;
  f->outgoing.code = call_site(f->send, &out, comm, NULL);
  return conclude();
}

static void receive(const struct message *in, const struct ryk_forwarded_comm *comm) {
  describe(&f->incoming, ryk_forwarded_receive, in, comm->ours);
  if (!f->incoming.done) f->incoming.code = call_site(f->receive, in, comm, f->incoming.status);
}

bool ryk_forward_recv(const uintptr_t *words) {
  const struct ryk_forwarded_comm *comm = find_comm(words[5]);
  struct message in = message_at(words);
  if (!is_plain(&in, ryk_forwarded_receive, comm) || !is_status(words[6])) return false;
  receive(&in, comm);
  report(&f->incoming, words[6]);
  return conclude();
}

static void await(struct ryk_forwarded *r) {
  if (r->done) return;
  r->code = ((site_completion *)f->wait)((word)&r->theirs, (word)r->status, 0);
  r->done = true;
}

static bool overlap(const struct message *a, const struct message *b) {
  return a->buffer < b->buffer + length_of(b) && b->buffer < a->buffer + length_of(a);
}

bool ryk_forward_sendrecv(const uintptr_t *words) {
  const struct ryk_forwarded_comm *comm = find_comm(words[10]);
  struct message out = message_at(words);
  struct message in = message_at(words + 5);
  if (!is_plain(&out, ryk_forwarded_send, comm) || !is_plain(&in, ryk_forwarded_receive, comm)) return false;
  if (overlap(&out, &in) || !is_status(words[11])) return false;
  struct ryk_forwarded *send = &f->outgoing;
  describe(send, ryk_forwarded_send, &out, comm->ours);
  if (!send->done) send->code = call_site(f->start_send, &out, comm, &send->theirs);
  if (send->code) return conclude();
  receive(&in, comm);
  report(&f->incoming, words[11]);
  await(send);
  return conclude();
}

// `order` lists the slots that Go has lent: first the pending ones, and then the free ones.

static bool start(enum ryk_forwarded_kind kind, uintptr_t function, const uintptr_t *words) {
  const struct ryk_forwarded_comm *comm = find_comm(words[5]);
  struct message m = message_at(words);
  if (!is_plain(&m, kind, comm) || !is_address(words[6])) return false;
  // Go lends more slots whenever it takes over the pending ones.
  f->wants_go = true;
  if (f->pending == f->lent) return false;
  struct ryk_forwarded *r = &f->slots[f->order[f->pending]];
  describe(r, kind, &m, comm->ours);
  if (!r->done) r->code = call_site(function, &m, comm, &r->theirs);
  // As in Go, a failure to start is reported when the request is completed.
  if (r->code) r->done = true;
  r->handle = r->upcoming;
  r->place = f->pending++;
  r->call_site[0] = ryk_answers.call_site[0];
  r->call_site[1] = ryk_answers.call_site[1];
  *(uintptr_t *)words[6] = r->handle;
  return true;
}

bool ryk_forward_isend(const uintptr_t *words) { return start(ryk_forwarded_send, f->start_send, words); }

bool ryk_forward_irecv(const uintptr_t *words) { return start(ryk_forwarded_receive, f->start_receive, words); }

// A handle is a slot's index, and a generation from 1 to 127 above that.
enum { index_bits = 24, last_generation = 127 };

static struct ryk_forwarded *find_request(uintptr_t handle) {
  uintptr_t index = handle & ((1 << index_bits) - 1);
  return handle && index < ryk_forwarded_slots && f->slots[index].handle == handle ? &f->slots[index] : NULL;
}

static void complete(struct ryk_forwarded *r, uintptr_t *handle, uintptr_t status) {
  report(r, status);
  *handle = (uintptr_t)RYK_REQUEST_NULL;
  uint32_t index = r - f->slots;
  uint32_t generation = r->handle >> index_bits;
  r->upcoming = (generation % last_generation + 1) << index_bits | index;
  r->handle = 0;

  uint32_t last = f->order[--f->pending];
  f->order[r->place] = last;
  f->slots[last].place = r->place;
  f->order[f->pending] = index;
}

static struct ryk_forwarded *request_at(uintptr_t pointer, uintptr_t status) {
  return is_address(pointer) && is_status(status) && is_open() ? find_request(*(uintptr_t *)pointer) : NULL;
}

bool ryk_forward_wait(const uintptr_t *words) {
  struct ryk_forwarded *r = request_at(words[0], words[1]);
  if (!r) return false;
  await(r);
  if (r->code) return false;
  complete(r, (uintptr_t *)words[0], words[1]);
  return true;
}

bool ryk_forward_test(const uintptr_t *words) {
  struct ryk_forwarded *r = request_at(words[0], words[2]);
  if (!r || !is_address(words[1])) return false;
  if (!r->done) r->code = ((site_completion *)f->test)((word)&r->theirs, (word)&r->done, (word)r->status);
  if (r->code) {
    r->done = true;
    return false;
  }
  *(int *)words[1] = r->done != 0;
  if (r->done) complete(r, (uintptr_t *)words[0], words[2]);
  return true;
}

// Tells whether each handle is null or one of the front's, and none is there twice.
static bool are_all_forwarded(const uintptr_t *handles, int count) {
  static uint64_t seen_in[ryk_forwarded_slots], calls;
  calls++;
  for (int i = 0; i < count; i++) {
    if (handles[i] == (uintptr_t)RYK_REQUEST_NULL) continue;
    const struct ryk_forwarded *r = find_request(handles[i]);
    if (!r || seen_in[r - f->slots] == calls) return false;
    seen_in[r - f->slots] = calls;
  }
  return true;
}

// No request is given back until all have succeeded, so that Go can report a failure among them in full.
bool ryk_forward_waitall(const uintptr_t *words) {
  int count = words[0];
  uintptr_t *handles = (uintptr_t *)words[1];
  ryk_status *statuses = (ryk_status *)words[2];
  if (count <= 0 || !is_address(words[1]) || !is_status(words[2]) || !is_open()) return false;
  if (!are_all_forwarded(handles, count)) return false;
  for (int i = 0; i < count; i++) {
    struct ryk_forwarded *r = find_request(handles[i]);
    if (r) await(r);
    if (r && r->code) return false;
  }
  for (int i = 0; i < count; i++) {
    struct ryk_forwarded *r = find_request(handles[i]);
    if (r) {
      complete(r, &handles[i], statuses ? (uintptr_t)&statuses[i] : 0);
    } else if (statuses) {
      statuses[i] = (ryk_status){.RYK_SOURCE = RYK_ANY_SOURCE, .RYK_TAG = RYK_ANY_TAG};
    }
  }
  return true;
}
