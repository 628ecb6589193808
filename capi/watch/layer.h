// The layer that watches a program on its own MPI. It notes each call in the rank's record, and passes the call on with
// the program's own arguments. It sends nothing, and judges nothing: core/tool/watch does that, in another process.
//
// It defines both MPI_ and PMPI_ names. Every Fortran binding calls one of those, so Fortran's entries only note the
// program's line. One build serves each ABI, because a word holds any argument and a table gives the constants.
//
//   calls_gen.c   the entries, and the table of ABIs
//   next.c        finding the program's MPI and its functions
//   lifetime.c    starting the record and the node's watcher, and ending
//   call.c        the steps that every call takes
//   comms.c       communicators, windows and files, and their collectives
//   messages.c    sends, receives and probes, and their tallies
//   requests.c    starting requests, waiting for them and completing them
//   trace.c       the events of a timeline
//   site.c        what the site engine calls
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "../../core/tool/watch/record/record.h"

#define EXPORTED __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define RETURN_ADDRESS ((uintptr_t)__builtin_return_address(0))

// A word holds an integer, an address or a handle of any ABI. The upper half of an int's word is undefined.
typedef intptr_t word;

// A predefined handle is the address of a symbol, or else a value.
struct handle {
  const char *symbol;
  word value;
};

struct abi {
  bool int_handles;
  int any_source, any_tag, proc_null, undefined, thread_multiple;
  word status_ignore, statuses_ignore;
  // A status is measured in ints.
  int status_length, status_source, status_tag;
  struct handle comm_world, comm_self, comm_null, request_null, datatype_null;
};

// An entry is one of the functions that the layer defines.
struct entry {
  const char *symbol;
  // The call's ryk_ name, and its index in the record once it has been used.
  const char *name;
  uint32_t name_index;
  enum watch_category category;
  // Whether the call starts a send.
  bool sends;
  void *next;
};

// A request that a call was given, as it was before the call.
struct awaited {
  uint32_t index, generation;
};

// A thread is in at most one noted call. Those that the MPI makes from inside it are only passed on.
struct thread {
  struct watch_thread *shared;
  struct entry *entry;
  // A call whose frame lies below this address is made from inside the noted one.
  uintptr_t frame;
  enum watch_state waits_as;
  // Whether the call leaves events for the trace.
  bool traced;
  // The communicator of a collective, or NULL if it is not known.
  struct watch_comm *comm;

  struct awaited *awaited;
  int awaited_count, awaited_room;
  // Statuses for a program that ignores them, where a receive's peer or tag is not known beforehand.
  int *statuses;
  int statuses_room;
};

#pragma GCC visibility push(hidden)

// calls_gen.c
extern const struct abi mpich_abi, openmpi_abi, standard_abi;
extern const char *const mpi_sonames[];

// next.c
extern struct abi abi;
void use_library(void *library);
void find_abi(uintptr_t caller);
void *find_next(struct entry *entry, uintptr_t caller);
void *mpi_function(const char *symbol);
void hide_missing_functions(void);
bool is_open_mpi(void);

static inline void *next_of(struct entry *entry, uintptr_t caller) {
  void *next = __atomic_load_n(&entry->next, __ATOMIC_RELAXED);
  return next ? next : find_next(entry, caller);
}

// Makes one of the MPI's calls for the layer itself. Each argument must be cast to a word.
#define ASK(name, ...)                              \
  ({                                                \
    static int (*function)(word, ...);              \
    if (!function) function = mpi_function(#name);  \
    function(__VA_ARGS__);                          \
  })

static inline word handle_of(word passed) { return abi.int_handles ? (int32_t)passed : passed; }

static inline word handle_at(word array, int i) {
  return abi.int_handles ? ((const int32_t *)array)[i] : ((const word *)array)[i];
}

// Spreads a value over a table of chains.
static inline uint32_t spread(uint64_t value) { return value * 0x9e3779b97f4a7c15 >> 32; }

// lifetime.c: the record is NULL unless calls are being noted.
extern struct watch_record *record;
void use_settings(const char *settings);
void before_init(uintptr_t caller);
void after_init(int code);
void before_finalize(uintptr_t caller);
void after_finalize(void);
void wake_watcher(void);
bool await_watcher(bool (*is_done)(void));

// call.c. A noted call is: enter, notes, pass_on, the MPI's call, come_back, notes, leave.
extern THREAD_LOCAL uintptr_t fortran_caller;
extern const char *(*site_origin)(uint64_t frames[3]);
struct thread *enter(struct entry *entry, uintptr_t caller);
struct thread *enter_lastingly(struct entry *entry, uintptr_t caller);
void pass_on(struct thread *thread);
void come_back(struct thread *thread, bool got_somewhere);
void leave(struct thread *thread);
struct thread *current_thread(void);
void forget_awaited(struct thread *thread);
void note_nested_send(word comm);
uint32_t index_of_name(const char *name);
void lock(void);
void unlock(void);
void doubt(enum watch_doubt reason);

// comms.c
void add_predefined_comms(void);
struct watch_comm *find_comm(word handle, enum watch_object object);
struct watch_comm *find_to_free(word pointer, enum watch_object object);
void forget_comm(struct watch_comm *comm);
void name_comm(word handle, enum watch_object object, word name);
void note_collective(struct thread *thread, word handle, enum watch_object object, int root, int64_t bytes);
int64_t block_bytes(word comm, int root, int64_t root_count, word root_type, int64_t count, word type);
void add_copy(struct thread *thread, word made, enum watch_object object, word name);
void add_duplicate(struct thread *thread, word made);
void add_part(struct thread *thread, word made);
void add_by_members(word made, int tag);

// messages.c
int64_t bytes_of(int64_t count, word datatype);
void describe_message(struct watch_operation *operation, enum watch_kind kind, word comm, int peer, int tag);
void start_operation(struct watch_operation *operation);
bool needs_status(const struct watch_operation *operation);
void count_received(const struct watch_operation *operation, const int *status);
void note_send(struct thread *thread, enum watch_kind kind, word comm, int dest, int tag, int64_t bytes);
void note_receive(struct thread *thread, enum watch_kind kind, word comm, int source, int tag);
word own_status(struct thread *thread, word status);
void finish_receive(struct thread *thread, word status);

// requests.c
void add_request(word made, const struct watch_operation *operation);
void add_persistent(word made, enum watch_kind kind, word comm, int peer, int tag, int64_t bytes);
void add_opaque(word made);
void start_requests(int count, word requests);
word await_requests(struct thread *thread, int count, word requests, word statuses, int status_count);
void complete_all(struct thread *thread, word statuses);
void complete_some(struct thread *thread, int count, word indices, word statuses);
void note_cancel(word request);
void note_request_free(word request);
int *room_for_statuses(struct thread *thread, int count);

// trace.c
void add_event(const struct thread *thread, enum watch_category category);

#pragma GCC visibility pop

// The parameters of an entry come in parentheses, and its arguments follow them.
#define C_ENTRY(function, call, call_category, call_sends, parameters, ...)                          \
  EXPORTED int function parameters {                                                                 \
    static struct entry entry = {                                                                    \
        .symbol = #function, .name = "ryk_" #call, .category = call_category, .sends = call_sends};  \
    return watched_##call(&entry, RETURN_ADDRESS, ##__VA_ARGS__);                                    \
  }

// One binding may be written in terms of another, and the outer one was called by the program.
#define FORTRAN_ENTRY(function, parameters, ...)                \
  EXPORTED void function parameters {                           \
    static struct entry entry = {.symbol = #function};          \
    void(*next) parameters = next_of(&entry, RETURN_ADDRESS);   \
    uintptr_t outer = fortran_caller;                           \
    if (!outer) fortran_caller = RETURN_ADDRESS;                \
    next(__VA_ARGS__);                                          \
    fortran_caller = outer;                                     \
  }
