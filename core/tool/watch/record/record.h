// The memory in which a watched rank notes its calls. capi/watch writes it, and the node's watcher reads it.
//
// The file is sparse, so a rank pays only for the entries that it uses. The rank never reads a clock unless it is
// traced: the watcher learns how long a wait has lasted by seeing that `progress` stands still.
#pragma once

#include <stdint.h>

enum {
  // The version changes with anything in this file.
  watch_version = 1,
  watch_most_names = 1024,
  watch_name_length = 48,
  watch_most_threads = 256,
  watch_most_comms = 1 << 14,
  watch_most_requests = 1 << 17,
  watch_most_tallies = 1 << 18,
  watch_most_mpi_threads = 64,
  watch_history_length = 16,
  watch_event_count = 1 << 16,
  // Tags that are equal modulo this share a tally. It is prime, because programs like round numbers.
  watch_tag_buckets = 31,
};

// A peer or a tag may be a wildcard. A collective may have no root, or no size that all its ranks know.
enum { watch_any = -1, watch_none = -1 };

enum watch_kind {
  watch_unused,
  // The operation needs no other rank, as a buffered send does not.
  watch_free_running,
  // No count tells whether the operation can complete.
  watch_opaque,
  watch_send,
  watch_synchronous_send,
  watch_receive,
  watch_probe,
  watch_collective,
};

struct watch_operation {
  uint64_t comm;
  // For a send, its tally's count once it was added. For a receive, its place among all that the rank has posted.
  // For a collective, its number on the communicator, from 1.
  uint64_t ordinal;
  int64_t bytes;
  // The peer is a rank of the communicator.
  int32_t peer, tag;
  // Where the communicator was in `comms`.
  uint32_t comm_slot;
  uint32_t kind;
};

struct watch_request {
  struct watch_operation operation;
  // The stamp of the latest call that waited for the request or tested it.
  uint64_t stamp;
  uint8_t active, cancelled;

  // The rest is the rank's own. `generation` counts the uses of the entry, and `next` chains entries.
  uint8_t persistent, listed;
  uint32_t generation, next;
  intptr_t handle;
};

// A tally counts the messages that were sent to one peer, or received from it, with tags of one bucket.
// Sent less received is what is under way. Where all of those have one tag, the sums tell which.
struct watch_tally {
  uint64_t comm;
  uint64_t count, tag_sum, tag_square_sum;
  int32_t peer;
  uint8_t bucket, received;
  uint16_t comm_slot;
  uint32_t next;
};

struct watch_collective_call {
  int64_t bytes;
  int32_t root;
  // These index `names`. `kind` is what the ranks must agree on, and `call` is what the program called.
  uint16_t kind, call;
};

// Windows and files are described as communicators, because they too have ranks and collective calls.
enum watch_object { watch_communicator, watch_window, watch_file };

struct watch_comm {
  // The id is the same on every member, and differs between communicators. It is 0 in an unused entry.
  uint64_t id;
  uint64_t collectives;
  int32_t rank, size;
  // The remote size is 0 unless this is an intercommunicator, whose groups are sides 0 and 1.
  int32_t remote_size;
  uint8_t side, object;
  // Whether each member's rank is the one that it has in the world.
  uint8_t like_world;
  uint32_t next;
  intptr_t handle;
  char name[64];
  // Collective number n is at n modulo the length.
  struct watch_collective_call history[watch_history_length];
};

enum watch_state {
  watch_outside,
  watch_awaiting_all,
  watch_awaiting_any,
  // The thread's latest calls have tested or probed in vain.
  watch_polling,
};

struct watch_thread {
  uint32_t state;
  int32_t id;
  // The thread waits for its own operations and for the requests that have its stamp.
  uint64_t stamp;
  struct watch_operation own[2];
  // A probe that finds nothing is no progress, yet may replace own[1]. This count is odd while it does.
  uint64_t rewrites;
  // Whether it also waits for a request that is not in `requests`.
  uint32_t awaits_unknown;
  // The current or the latest call, as an index into `names`, and the value of `progress` at its start.
  uint32_t call;
  uint64_t called_at;
  // Its return addresses, up to the first that is 0. The program's own is the first that is not in our Fortran.
  uint64_t frames[3];
};

// The reasons for which a rank's counts may be wrong.
enum watch_doubt { watch_no_doubt, watch_call_failed, watch_request_withdrawn, watch_call_missed, watch_table_full };

enum watch_category { watch_plain_call, watch_waiting_call, watch_polling_call, watch_end_of_call };

struct watch_event {
  // In nanoseconds of CLOCK_MONOTONIC.
  int64_t time;
  uint16_t name, thread;
  uint32_t category;
};

enum watch_phase { watch_starting, watch_running, watch_finalizing, watch_finalized };

struct watch_record {
  uint32_t version;
  int32_t process;
  // The watcher sets these. `released` tells a rank that has finalized that it may go.
  int32_t watcher;
  uint32_t traced, released;
  // `may_finalize` lets a rank into its launcher's last barrier. Until then, the watcher keeps adding to `reminders`.
  uint32_t may_finalize, reminders;

  uint32_t phase;
  // Whether the program has called MPI_Finalize. The phase changes later, when the program's callbacks have run.
  uint32_t called_finalize;
  int32_t rank, size;
  // Whether the program knows the calls by their ryk_ names.
  uint32_t own_names;
  uint32_t doubt;
  // Whether threads may call at once. If so, `mpi_threads` lists those that the MPI started for itself.
  uint32_t threaded;
  int32_t mpi_threads[watch_most_mpi_threads];

  // `progress` grows before any table changes, so a reader that sees one value before and after has seen one state.
  uint64_t progress;
  // `polls` counts tests and probes. `spins` grows while the site engine polls on behalf of a call that blocks.
  uint64_t polls, spins;
  // These bound the entries that have been used.
  uint32_t name_count, thread_count, comm_count, request_count, tally_count;

  uint64_t events_written;
  _Alignas(64) uint64_t events_read;

  _Alignas(64) char names[watch_most_names][watch_name_length];
  struct watch_thread threads[watch_most_threads];
  struct watch_comm comms[watch_most_comms];
  struct watch_request requests[watch_most_requests];
  struct watch_tally tallies[watch_most_tallies];
  struct watch_event events[watch_event_count];
};
