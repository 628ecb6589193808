// A fake libnccl.so.2 over the fake driver. Ranks trade their inputs through files.
//   FAKE_NCCL    refused, or wrong to leave a rank out of every sum
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"

typedef struct { char name[128]; } unique_id;
typedef struct { unique_id id; int rank, ranks, meetings, *arrivals; } comm;
static const size_t sizes[] = {1, 1, 4, 4, 8, 8, 2, 4, 8};

static int fault(const char *kind) { return getenv("FAKE_NCCL") && strcmp(getenv("FAKE_NCCL"), kind) == 0; }

static void *shared(comm *c, int rank, size_t size) {
  char path[4096];
  snprintf(path, sizeof path, "%s/nccl%s.%d", getenv("FAKE_STATE"), c->id.name, rank);
  int file = open(path, O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, size)) abort();
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return close(file), memory;
}

static void meet(comm *c) {
  __atomic_add_fetch(c->arrivals, 1, __ATOMIC_SEQ_CST), c->meetings++;
  while (__atomic_load_n(c->arrivals, __ATOMIC_SEQ_CST) < c->meetings * c->ranks) sched_yield();
}

const char *ncclGetErrorString(void) { return "unhandled system error"; }
int ncclGetUniqueId(unique_id *id) { static int made; return sprintf(id->name, "%d-%d", (int)getpid(), made++), 0; }

int ncclCommInitRank(comm **made, int ranks, unique_id id, int rank) {
  comm *c = *made = malloc(sizeof *c);
  *c = (comm){id, rank, ranks, 0, NULL};
  c->arrivals = shared(c, -1, sizeof(int));
  return meet(c), note("nccl start"), fault("refused") && rank == 1 ? 2 : usable();
}

#define FOLD(number, type) \
  for (type *x = (type *)to, *y = (type *)from; datatype == number && (char *)x < to + size; x++, y++) \
    *x = op == 0 ? *x + *y : op == 1 ? *x * *y : (op == 2) == (*x > *y) ? *x : *y;

// Each rank offers so many bytes. Into recv go size bytes from an offset in each offer: combined, or one after another if op is negative.
static int trade(comm *c, uint64_t send, size_t offered, uint64_t recv, size_t offset, size_t size, int first, int last, int datatype, int op) {
  char *own = shared(c, c->rank, offered);
  memcpy(own, bytes_at(send, offered), offered), munmap(own, offered), meet(c);
  for (int rank = first; rank <= last - fault("wrong") && recv; rank++) {
    char *theirs = shared(c, rank, offered), *from = theirs + offset, *to = bytes_at(recv + (op < 0) * (rank - first) * size, size);
    if (op < 0 || rank == first) {
      memcpy(to, from, size);
    } else {
      FOLD(0, int8_t) FOLD(1, uint8_t) FOLD(2, int32_t) FOLD(3, uint32_t) FOLD(4, int64_t) FOLD(5, uint64_t) FOLD(7, float) FOLD(8, double)
    }
    munmap(theirs, offered);
  }
  return meet(c), note("nccl"), usable();
}

int ncclAllReduce(uint64_t send, uint64_t recv, size_t n, int t, int op, comm *c) { return trade(c, send, n * sizes[t], recv, 0, n * sizes[t], 0, c->ranks - 1, t, op); }
int ncclReduce(uint64_t send, uint64_t recv, size_t n, int t, int op, int root, comm *c) { return ncclAllReduce(send, c->rank == root ? recv : 0, n, t, op, c); }
int ncclReduceScatter(uint64_t send, uint64_t recv, size_t n, int t, int op, comm *c) {
  return n *= sizes[t], trade(c, send, n * c->ranks, recv, n * c->rank, n, 0, c->ranks - 1, t, op);
}
int ncclBroadcast(uint64_t send, uint64_t recv, size_t n, int t, int root, comm *c) { return trade(c, send, n * sizes[t], recv, 0, n * sizes[t], root, root, t, -1); }
int ncclAllGather(uint64_t send, uint64_t recv, size_t n, int t, comm *c) { return trade(c, send, n * sizes[t], recv, 0, n * sizes[t], 0, c->ranks - 1, t, -1); }

// A group must be an alltoall, with its blocks in a row.
static struct { comm *c; uint64_t send, recv; size_t size; } group;
static int in_row(uint64_t *first, uint64_t block, size_t size, int peer, comm *c) {
  if (peer == 0) *first = block, group.size = size, group.c = c;
  return block == *first + peer * group.size ? 0 : 4;
}
int ncclGroupStart(void) { return 0; }
int ncclSend(uint64_t send, size_t n, int t, int peer, comm *c) { return in_row(&group.send, send, n * sizes[t], peer, c); }
int ncclRecv(uint64_t recv, size_t n, int t, int peer, comm *c) { return in_row(&group.recv, recv, n * sizes[t], peer, c); }
int ncclGroupEnd(void) { return trade(group.c, group.send, group.size * group.c->ranks, group.recv, group.size * group.c->rank, group.size, 0, group.c->ranks - 1, 1, -1); }
