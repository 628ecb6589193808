// A fake libnccl.so.2 over the fake driver. Ranks trade their inputs through files. It acts as NCCL 2.28's source says:
//   - Starting, launching and ending call cudaSetDevice, which makes the primary context and leaves it current.
//   - A rank that fails leaves the others waiting: in the call if the communicator blocks, or else in progress.
//   - A communicator holds GPU memory until it is ended, and ending one that works waits for the other ranks.
//   - Collectives on two communicators at once are a mistake, since nothing fixes their order.
// FAKE_NCCL names a fault of rank 1:
//   invalid      its start is refused at once         refused   its start fails later
//   unconnected  its first collective fails           broken    its second collective fails
//   wrong        it is left out of every sum
#include <assert.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"

int cuCtxSetCurrent(int *context);
int cuDevicePrimaryCtxRetain(int **context, int device);
int cuMemAlloc_v2(uint64_t *address, size_t size);
int cuMemFree_v2(uint64_t address);

enum { success = 0, cuda_error = 1, system_error = 2, invalid_argument = 4, in_progress = 7 };
enum { sum, product, maximum, minimum, no_op };
enum { comm_bytes = 128 << 20, counters_file = -1 };
static const size_t sizes[] = {1, 1, 4, 4, 8, 8, 2, 4, 8};

typedef struct { char name[128]; } unique_id;
typedef struct { size_t size; unsigned magic, version; int blocking; } config;

// Each rank offers so many bytes from send. Into recv go size bytes from an offset in the offers of ranks first to
// last: combined, or one after another if there is no op.
struct trade {
  uint64_t send, recv;
  size_t offered, offset, size;
  int first, last, datatype, op;
  struct stream *stream;
};

typedef struct {
  unique_id id;
  int rank, ranks, device, error, launches, meetings;
  bool blocking;
  enum { starting, idle, offering, reading } state;
  struct trade trade;
  uint64_t memory;
  struct { int arrivals, ended; } *shared;
} comm;

static int collectives_under_way;

static bool has_fault(const char *kind, int rank) {
  const char *fault = getenv("FAKE_NCCL");
  return rank == 1 && fault && strcmp(fault, kind) == 0;
}

static void set_device(int device) {
  int *primary;
  cuDevicePrimaryCtxRetain(&primary, device);
  cuCtxSetCurrent(primary);
}

static void *map_file(comm *c, int number, size_t size) {
  char path[4096];
  snprintf(path, sizeof path, "%s/nccl%s.%d", getenv("FAKE_STATE"), c->id.name, number);
  int file = open(path, O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, size)) abort();
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return memory;
}

static void arrive(comm *c) {
  __atomic_add_fetch(&c->shared->arrivals, 1, __ATOMIC_SEQ_CST);
  c->meetings++;
}

static bool all_arrived(comm *c) {
  return __atomic_load_n(&c->shared->arrivals, __ATOMIC_SEQ_CST) >= c->meetings * c->ranks;
}

#define FOLD(number, type)                                                                                      \
  case number:                                                                                                  \
    for (type *x = (type *)to, *y = (type *)from; (char *)x < to + t->size; x++, y++)                           \
      *x = t->op == sum ? *x + *y : t->op == product ? *x * *y : (t->op == maximum) == (*x > *y) ? *x : *y;     \
    break;

static void fold(const struct trade *t, char *to, char *from) {
  switch (t->datatype) {
    FOLD(0, int8_t) FOLD(1, uint8_t) FOLD(2, int32_t) FOLD(3, uint32_t)
    FOLD(4, int64_t) FOLD(5, uint64_t) FOLD(7, float) FOLD(8, double)
  }
}

// A result reaches its buffer only when the stream gets to it.
struct result {
  uint64_t address;
  size_t size;
  char bytes[];
};

static void store(void *argument) {
  struct result *r = argument;
  memcpy(bytes_at(r->address, r->size), r->bytes, r->size);
}

static int read_offers(comm *c) {
  const struct trade *t = &c->trade;
  if (!t->recv) return 0;
  size_t size = t->op == no_op ? t->size * (t->last - t->first + 1) : t->size;
  struct result *r = malloc(sizeof *r + size);
  *r = (struct result){.address = t->recv, .size = size};
  for (int rank = t->first; rank <= t->last; rank++) {
    char *offer = map_file(c, rank, t->offered);
    if (t->op == no_op || rank == t->first)
      memcpy(r->bytes + (rank - t->first) * t->size, offer + t->offset, t->size);
    else if (!has_fault("wrong", rank))
      fold(t, r->bytes, offer + t->offset);
    munmap(offer, t->offered);
  }
  // This fails for a stream that is not in the primary context.
  set_device(c->device);
  return enqueue(t->stream, store, r);
}

// Does what NCCL's own thread would have done by now, and gives the communicator's state.
static int advance(comm *c) {
  if (c->error || c->state == idle) return c->error;
  if (!all_arrived(c)) return in_progress;
  if (c->state == offering) {
    c->error = read_offers(c) ? cuda_error : success;
    c->state = reading;
    arrive(c);
    return in_progress;
  }
  if (c->state == reading) __atomic_sub_fetch(&collectives_under_way, 1, __ATOMIC_SEQ_CST);
  c->state = idle;
  return success;
}

static int finish_call(comm *c) {
  if (!c->blocking) return in_progress;
  while (advance(c) == in_progress) sched_yield();
  return c->error;
}

const char *ncclGetErrorString(int code) {
  if (code == system_error) return "unhandled system error";
  return code == cuda_error ? "unhandled cuda error" : "invalid argument";
}

int ncclGetUniqueId(unique_id *id) {
  static int made;
  sprintf(id->name, "%d-%d", (int)getpid(), made++);
  return success;
}

int ncclCommInitRankConfig(comm **made, int ranks, unique_id id, int rank, const config *wanted) {
  *made = NULL;
  if (wanted->magic != 0xcafebeef || wanted->version < 21400 || has_fault("invalid", rank)) return invalid_argument;
  const char *blocking = getenv("NCCL_COMM_BLOCKING");
  comm *c = malloc(sizeof *c);
  *c = (comm){.id = id, .rank = rank, .ranks = ranks, .blocking = blocking ? atoi(blocking) : wanted->blocking};
  *made = c;
  c->shared = map_file(c, counters_file, sizeof *c->shared);
  cuCtxGetDevice(&c->device);
  set_device(c->device);
  note("nccl start");
  if (cuMemAlloc_v2(&c->memory, comm_bytes))
    c->error = cuda_error;
  else if (has_fault("refused", rank))
    c->error = system_error;
  else
    arrive(c);
  return finish_call(c);
}

int ncclCommGetAsyncError(comm *c, int *state) {
  *state = advance(c);
  return success;
}

int ncclCommAbort(comm *c) {
  set_device(c->device);
  __atomic_add_fetch(&c->shared->ended, 1, __ATOMIC_SEQ_CST);
  while (c->state == idle && __atomic_load_n(&c->shared->ended, __ATOMIC_SEQ_CST) < c->ranks) usleep(1000);
  if (c->memory) cuMemFree_v2(c->memory);
  note("nccl end");
  free(c);
  return success;
}

static int launch(comm *c, const char *event, struct trade t) {
  if (c->state != idle || t.last >= c->ranks) return invalid_argument;
  set_device(c->device);
  c->launches++;
  if (has_fault(c->launches == 1 ? "unconnected" : "broken", c->rank)) {
    c->error = system_error;
    c->state = offering;
    return finish_call(c);
  }
  int others = __atomic_fetch_add(&collectives_under_way, 1, __ATOMIC_SEQ_CST);
  assert(others == 0);
  note(event);
  char *offer = map_file(c, c->rank, t.offered);
  memcpy(offer, bytes_at(t.send, t.offered), t.offered);
  munmap(offer, t.offered);
  c->trade = t;
  c->state = offering;
  arrive(c);
  return finish_call(c);
}

// Every rank's whole offer goes to recv. The collectives differ from this in a few fields.
static struct trade from_all(comm *c, uint64_t send, uint64_t recv, size_t count, int type, int op, struct stream *s) {
  size_t size = count * sizes[type];
  return (struct trade){.send = send, .recv = recv, .offered = size, .size = size, .last = c->ranks - 1,
                        .datatype = type, .op = op, .stream = s};
}

// Each offer has a block for every rank, which takes its own.
static struct trade own_block(comm *c, struct trade t) {
  t.offered = t.size * c->ranks;
  t.offset = t.size * c->rank;
  return t;
}

int ncclAllReduce(uint64_t send, uint64_t recv, size_t count, int type, int op, comm *c, struct stream *s) {
  return launch(c, "nccl allreduce", from_all(c, send, recv, count, type, op, s));
}

int ncclReduce(uint64_t send, uint64_t recv, size_t count, int type, int op, int root, comm *c, struct stream *s) {
  return launch(c, "nccl reduce", from_all(c, send, c->rank == root ? recv : 0, count, type, op, s));
}

int ncclReduceScatter(uint64_t send, uint64_t recv, size_t count, int type, int op, comm *c, struct stream *s) {
  return launch(c, "nccl reduce_scatter", own_block(c, from_all(c, send, recv, count, type, op, s)));
}

int ncclBroadcast(uint64_t send, uint64_t recv, size_t count, int type, int root, comm *c, struct stream *s) {
  struct trade t = from_all(c, send, recv, count, type, no_op, s);
  t.first = root;
  t.last = root;
  return launch(c, "nccl bcast", t);
}

int ncclAllGather(uint64_t send, uint64_t recv, size_t count, int type, comm *c, struct stream *s) {
  return launch(c, "nccl allgather", from_all(c, send, recv, count, type, no_op, s));
}

// A group must be an alltoall, with its blocks in a row.
static __thread struct trade group;
static __thread comm *group_comm;

int ncclGroupStart(void) { return success; }

int ncclSend(uint64_t send, size_t count, int type, int peer, comm *c, struct stream *s) {
  if (peer == 0) group = from_all(c, send, 0, count, type, no_op, s);
  group_comm = c;
  return send == group.send + peer * group.size ? success : invalid_argument;
}

int ncclRecv(uint64_t recv, size_t count, int type, int peer) {
  if (peer == 0) group.recv = recv;
  return recv == group.recv + peer * count * sizes[type] ? success : invalid_argument;
}

int ncclGroupEnd(void) { return launch(group_comm, "nccl alltoall", own_block(group_comm, group)); }
