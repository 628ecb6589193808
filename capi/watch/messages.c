// Sends, receives and probes. A send is counted when it starts and a receive when it is complete, so the difference
// covers every message that could still be delivered.
#include <string.h>

#include "layer.h"

// The tallies are chained by their keys. A link is an index plus one.
enum { chain_count = 1 << 15 };
static uint32_t chains[chain_count];
// The number of tallies at which those of forgotten communicators are next removed.
static uint32_t sweep_at = 4096;
static uint64_t receives_posted;

static bool is_valid_type(word type) {
  // MPICH's handles say what they are, and a bad one is to be reported by the program's own call.
  enum { kind_bits = 0x3c000000 };
  if (abi.int_handles && (type & kind_bits) != (abi.datatype_null.value & kind_bits)) return false;
  return type != 0 && type != abi.datatype_null.value;
}

int64_t bytes_of(int64_t count, word datatype) {
  int64_t size = 0;
  word type = handle_of(datatype);
  if (count > 0 && is_valid_type(type)) ASK(PMPI_Type_size_x, type, (word)&size);
  return (uint64_t)count * size;
}

static uint32_t *chain_of(const struct watch_tally *key) {
  uint64_t place = (uint64_t)key->peer << 8 | key->bucket << 1 | key->received;
  return &chains[spread(key->comm + place) % chain_count];
}

static struct watch_tally *append(const struct watch_tally *tally) {
  uint32_t *chain = chain_of(tally);
  struct watch_tally *added = &record->tallies[record->tally_count];
  *added = *tally;
  added->next = *chain;
  *chain = ++record->tally_count;
  return added;
}

static void sweep(void) {
  uint32_t count = record->tally_count;
  memset(chains, 0, sizeof chains);
  record->tally_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    struct watch_tally tally = record->tallies[i];
    if (record->comms[tally.comm_slot].id == tally.comm) append(&tally);
  }
  if (2 * record->tally_count > sweep_at) sweep_at *= 2;
}

// Returns NULL if the table is full.
static struct watch_tally *tally_for(const struct watch_tally *key) {
  for (uint32_t link = *chain_of(key); link; link = record->tallies[link - 1].next) {
    struct watch_tally *tally = &record->tallies[link - 1];
    bool same_messages = tally->comm == key->comm && tally->peer == key->peer && tally->bucket == key->bucket;
    if (same_messages && tally->received == key->received) return tally;
  }
  if (record->tally_count == sweep_at) sweep();
  return record->tally_count < watch_most_tallies ? append(key) : NULL;
}

// Returns the tally's new count.
static uint64_t count_message(const struct watch_operation *operation, bool received, int peer, uint32_t tag) {
  struct watch_tally key = {
      .comm = operation->comm,
      .comm_slot = operation->comm_slot,
      .peer = peer,
      .bucket = tag % watch_tag_buckets,
      .received = received,
  };
  struct watch_tally *tally = tally_for(&key);
  if (!tally) {
    doubt(watch_table_full);
    return 0;
  }
  tally->tag_sum += tag;
  tally->tag_square_sum += (uint64_t)tag * tag;
  return ++tally->count;
}

// A buffered send is described as free-running, and is counted all the same.
void describe_message(struct watch_operation *operation, enum watch_kind kind, word comm, int peer, int tag) {
  struct watch_comm *found = find_comm(comm, watch_communicator);
  if (peer == abi.proc_null || !found) {
    *operation = (struct watch_operation){.kind = peer == abi.proc_null ? watch_free_running : watch_opaque};
    return;
  }
  *operation = (struct watch_operation){
      .kind = kind,
      .comm = found->id,
      .comm_slot = found - record->comms,
      .peer = peer == abi.any_source ? watch_any : peer,
      .tag = tag == abi.any_tag ? watch_any : tag,
  };
}

static bool is_incoming(const struct watch_operation *operation) {
  return operation->kind == watch_receive || operation->kind == watch_probe;
}

void start_operation(struct watch_operation *operation) {
  if (operation->kind == watch_receive) {
    operation->ordinal = ++receives_posted;
  } else if (operation->comm && !is_incoming(operation)) {
    operation->ordinal = count_message(operation, false, operation->peer, operation->tag);
  }
}

bool needs_status(const struct watch_operation *operation) {
  return is_incoming(operation) && (operation->peer == watch_any || operation->tag == watch_any);
}

// The status is read only for a wildcard.
void count_received(const struct watch_operation *operation, const int *status) {
  if (!is_incoming(operation)) return;
  int source = operation->peer == watch_any ? status[abi.status_source] : operation->peer;
  int tag = operation->tag == watch_any ? status[abi.status_tag] : operation->tag;
  count_message(operation, true, source, tag);
}

// A call's send is its first own operation, and its receive or probe the second.

void note_send(struct thread *thread, enum watch_kind kind, word comm, int dest, int tag, int64_t bytes) {
  struct watch_operation *send = &thread->shared->own[0];
  describe_message(send, kind, comm, dest, tag);
  send->bytes = bytes;
  start_operation(send);
}

// A loop that repeats one probe leaves the record alone.
static void note_probe(struct watch_thread *shared, word comm, int source, int tag) {
  struct watch_operation probe;
  describe_message(&probe, watch_probe, comm, source, tag);
  const struct watch_operation *last = &shared->own[1];
  bool same_source = probe.comm == last->comm && probe.peer == last->peer;
  if (probe.kind == last->kind && same_source && probe.tag == last->tag) return;
  STORE(shared->rewrites, shared->rewrites + 1);
  __atomic_thread_fence(__ATOMIC_RELEASE);
  shared->own[1] = probe;
  STORE(shared->rewrites, shared->rewrites + 1);
}

void note_receive(struct thread *thread, enum watch_kind kind, word comm, int source, int tag) {
  if (kind == watch_probe) {
    note_probe(thread->shared, comm, source, tag);
    return;
  }
  struct watch_operation *receive = &thread->shared->own[1];
  describe_message(receive, kind, comm, source, tag);
  start_operation(receive);
}

// Gives the status to pass on for the call's receive.
word own_status(struct thread *thread, word status) {
  if (status != abi.status_ignore || !needs_status(&thread->shared->own[1])) return status;
  int *room = room_for_statuses(thread, 1);
  return room ? (word)room : status;
}

void finish_receive(struct thread *thread, word status) {
  const struct watch_operation *receive = &thread->shared->own[1];
  if (status == abi.status_ignore && needs_status(receive)) {
    doubt(watch_call_missed);
  } else {
    count_received(receive, (const int *)status);
  }
}
