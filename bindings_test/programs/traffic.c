// Seeded random messages and collectives. Arguments: seed, rounds, and a folder where each rank writes a digest of each result.
// All ranks draw the same script; their data differ. Values are small integers, so the order of summation does not matter.
#include <rankyoke.h>

#include "check.h"

enum { most_ranks = 8, most = 80000 };

static uint64_t script, data;
static int world_rank, step;
static int in[most_ranks * (most + 2)], out[most_ranks * (most + 2)];

static int draw(int below) { return next_random(&script) % below; }

// Sizes fall on both sides of every change of protocol.
static int draw_count(void) {
  static const int scales[] = {2, 30, 30, 300, 3000, 12000, most};
  return draw(scales[draw(COUNT(scales))]);
}

static void prepare(int count) {
  for (int i = 0; i < count; i++) in[i] = next_random(&data) % 7, out[i] = next_random(&data) % 7;
}

static void show(const char *what, int count) { printf("%d %d %s %016lx\n", world_rank, step, what, digest(out, count * sizeof *out)); }

static void reductions(ryk_comm comm, int rank, int size) {
  const ryk_op ops[] = {RYK_SUM, RYK_MAX, RYK_MIN, RYK_BXOR, RYK_PROD};
  int count = draw_count(), root = draw(size), in_place = draw(3) == 0, counts[most_ranks];
  ryk_op op = ops[draw(COUNT(ops))];
  void *send = in_place ? RYK_IN_PLACE : in;
  for (int r = 0; r < size; r++) counts[r] = draw(count + 1);
  prepare(count * size + 1);
  switch (draw(6)) {
  case 0:
    ryk_reduce(rank == root ? send : in, rank == root ? out : NULL, count, RYK_INT, op, root, comm);
    show("reduce", count + 1); break;
  case 1: ryk_allreduce(send, out, count, RYK_INT, op, comm); show("allreduce", count + 1); break;
  case 2: ryk_scan(send, out, count, RYK_INT, op, comm); show("scan", count + 1); break;
  case 3: ryk_exscan(send, out, count, RYK_INT, op, comm); show("exscan", rank ? count + 1 : 0); break;
  case 4: ryk_reduce_scatter(send, out, counts, RYK_INT, op, comm); show("reduce_scatter", counts[rank] + !in_place); break;
  case 5: ryk_reduce_scatter_block(send, out, count, RYK_INT, op, comm); show("reduce_scatter_block", count + !in_place); break;
  }
}

// Blocks lie in reverse order, with gaps.
static void lay_out(const int *counts, int *displs, int size) {
  for (int r = size - 1, at = 1; r >= 0; at += counts[r--] + 1) displs[r] = at;
}

static void movements(ryk_comm comm, int rank, int size) {
  int count = draw_count(), root = draw(size), in_place = draw(3) == 0, span = (count + 2) * size;
  int counts[most_ranks], displs[most_ranks], pairs[most_ranks][most_ranks], from[most_ranks], to_displs[most_ranks], from_displs[most_ranks];
  for (int r = 0; r < size; r++) counts[r] = draw(count + 1);
  for (int a = 0; a < size; a++)
    for (int b = 0; b < size; b++) pairs[a][b] = in_place && b < a ? pairs[b][a] : draw(count + 1);
  for (int r = 0; r < size; r++) from[r] = pairs[r][rank];
  lay_out(counts, displs, size), lay_out(pairs[rank], to_displs, size), lay_out(from, from_displs, size);
  void *send = in_place ? RYK_IN_PLACE : in, *root_send = rank == root ? send : in;
  void *root_recv = in_place && rank == root ? RYK_IN_PLACE : out;
  prepare(span);
  int kind = draw(9);
  switch (kind) {
  case 0: ryk_bcast(out, count, RYK_INT, root, comm); break;
  case 1: ryk_gather(root_send, count, RYK_INT, out, count, RYK_INT, root, comm); break;
  case 2: ryk_gatherv(root_send, counts[rank], RYK_INT, out, counts, displs, RYK_INT, root, comm); break;
  case 3: ryk_scatter(in, count, RYK_INT, root_recv, count, RYK_INT, root, comm); break;
  case 4: ryk_scatterv(in, counts, displs, RYK_INT, root_recv, counts[rank], RYK_INT, root, comm); break;
  case 5: ryk_allgather(send, count, RYK_INT, out, count, RYK_INT, comm); break;
  case 6: ryk_allgatherv(send, counts[rank], RYK_INT, out, counts, displs, RYK_INT, comm); break;
  case 7: ryk_alltoall(send, count, RYK_INT, out, count, RYK_INT, comm); break;
  case 8: ryk_alltoallv(send, pairs[rank], to_displs, RYK_INT, out, from, from_displs, RYK_INT, comm); break;
  }
  show((const char *[]){"bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall", "alltoallv"}[kind], span);
}

// Each rank sends a burst to one peer. Receives name a tag or take any, in another order, before or after the messages come.
static void messages(ryk_comm comm, int rank, int size) {
  enum { burst = 6 };
  int shift = draw(size), dest = (rank + shift) % size, source = (rank + size - shift) % size, room = draw_count() + 1;
  int tags[burst], late = draw(2), named = draw(burst + 1), flag = 0;
  ryk_request sends[burst], receives[burst];
  ryk_status statuses[burst];
  prepare(burst * room);
  for (int i = 0; i < burst; i++) tags[i] = draw(3);
  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < burst; i++)
      if (pass != late)
        ryk_isend(in + i * room, draw(room + 1), RYK_INT, dest, tags[i], comm, &sends[i]);
      else
        ryk_irecv(out + i * room, room, RYK_INT, draw(2) ? source : RYK_ANY_SOURCE, i < named ? tags[burst - 1 - i] : RYK_ANY_TAG, comm, &receives[i]);
    ryk_barrier(comm);
  }
  while (!flag) ryk_test(&receives[0], &flag, &statuses[0]);
  ryk_waitall(burst - 1, receives + 1, statuses + 1);
  for (int i = 0, got; i < burst; i++) {
    ryk_wait(&sends[i], RYK_STATUS_IGNORE);
    ryk_get_count(&statuses[i], RYK_INT, &got);
    printf("%d %d status %d: %d %d %d\n", world_rank, step, i, statuses[i].RYK_SOURCE, statuses[i].RYK_TAG, got);
    CHECK(sends[i] == RYK_REQUEST_NULL && receives[i] == RYK_REQUEST_NULL);
  }
  show("burst", burst * room);
  ryk_barrier(comm); // or a wildcard above could take the message below
  ryk_sendrecv(in, room, RYK_INT, rank + 1 < size ? rank + 1 : RYK_PROC_NULL, 9, out, room, RYK_INT, rank ? rank - 1 : RYK_PROC_NULL, 9, comm, statuses);
  CHECK(statuses[0].RYK_SOURCE == (rank ? rank - 1 : RYK_PROC_NULL));
  show("sendrecv", room);
}

static void operate(ryk_comm comm) {
  int rank, size;
  ryk_comm_rank(comm, &rank);
  ryk_comm_size(comm, &size);
  printf("%d %d is %d of %d\n", world_rank, step, rank, size);
  for (int i = 0; i < 4; i++, step++) (void (*[])(ryk_comm, int, int)){reductions, movements, messages}[draw(3)](comm, rank, size);
}

int main(int argc, char **argv) {
  ryk_init(&argc, &argv);
  ryk_comm_rank(RYK_COMM_WORLD, &world_rank);
  char path[4096];
  snprintf(path, sizeof path, "%s/%d", argv[3], world_rank);
  CHECK(freopen(path, "w", stdout));
  uint64_t seeds = atoi(argv[1]);
  for (int round = 0; round < atoi(argv[2]); round++) {
    script = next_random(&seeds), data = script + world_rank, step = round * 4;
    ryk_comm comm = RYK_COMM_WORLD;
    int colors[most_ranks], keys[most_ranks], kind = draw(6);
    for (int r = 0; r < most_ranks; r++) colors[r] = draw(5), keys[r] = draw(3);
    if (kind == 0) ryk_comm_dup(RYK_COMM_WORLD, &comm);
    if (kind == 1) ryk_comm_split(RYK_COMM_WORLD, colors[world_rank] ? colors[world_rank] / 3 : RYK_UNDEFINED, keys[world_rank], &comm);
    if (kind == 2) ryk_comm_split_type(RYK_COMM_WORLD, RYK_COMM_TYPE_SHARED, -world_rank, RYK_INFO_NULL, &comm);
    if (comm != RYK_COMM_NULL) operate(comm);
    if (comm != RYK_COMM_NULL && comm != RYK_COMM_WORLD) ryk_comm_free(&comm);
  }
  return ryk_finalize();
}
