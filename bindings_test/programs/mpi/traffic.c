// Seeded random messages and blocking collectives. Values are small integers, so the order of summation does not matter.
#include "script.h"

enum { most = 80000 };

static int in[most_ranks * (most + 2)], out[most_ranks * (most + 2)];

// Sizes fall on both sides of every change of protocol.
static int draw_count(void) {
  static const int scales[] = {2, 30, 30, 300, 3000, 12000, most};
  return draw(scales[draw(COUNT(scales))]);
}

static void prepare(int count) {
  for (int i = 0; i < count; i++) in[i] = next_random(&data) % 7, out[i] = next_random(&data) % 7;
  put(in, count * sizeof *in), put(out, count * sizeof *out);
}

static void show(const char *what, int count) { SHOW("%s %016lx", what, seen(out, count * sizeof *out)); }

static void reductions(MPI_Comm comm, int rank, int size) {
  const MPI_Op ops[] = {MPI_SUM, MPI_MAX, MPI_MIN, MPI_BXOR, MPI_PROD};
  int count = draw_count(), root = draw(size), in_place = draw(3) == 0, counts[most_ranks];
  MPI_Op op = ops[draw(COUNT(ops))];
  void *send = in_place ? MPI_IN_PLACE : ON(in);
  for (int r = 0; r < size; r++) counts[r] = draw(count + 1);
  prepare(count * size + 1);
  switch (draw(6)) {
  case 0:
#ifdef MPICH  // 4.0 crashes in place at a root other than 0
    if (in_place && rank == root) send = memcpy(in, out, count * sizeof *in);
#endif
    MPI_Reduce(rank == root ? send : ON(in), rank == root ? ON(out) : NULL, count, MPI_INT, op, root, comm);
    show("reduce", count + 1); break;
  case 1: MPI_Allreduce(send, ON(out), count, MPI_INT, op, comm); show("allreduce", count + 1); break;
  case 2: MPI_Scan(send, ON(out), count, MPI_INT, op, comm); show("scan", count + 1); break;
  case 3: MPI_Exscan(send, ON(out), count, MPI_INT, op, comm); show("exscan", rank ? count + 1 : 0); break;
  case 4: MPI_Reduce_scatter(send, ON(out), counts, MPI_INT, op, comm); show("reduce_scatter", counts[rank] + !in_place); break;
  case 5: MPI_Reduce_scatter_block(send, ON(out), count, MPI_INT, op, comm); show("reduce_scatter_block", count + !in_place); break;
  }
}

// Blocks lie in reverse order, with gaps.
static void lay_out(const int *counts, int *displs, int size) {
  for (int r = size - 1, at = 1; r >= 0; at += counts[r--] + 1) displs[r] = at;
}

static void movements(MPI_Comm comm, int rank, int size) {
  int count = draw_count(), root = draw(size), in_place = draw(3) == 0, span = (count + 2) * size;
  int counts[most_ranks], displs[most_ranks], pairs[most_ranks][most_ranks], from[most_ranks], to_displs[most_ranks], from_displs[most_ranks];
  for (int r = 0; r < size; r++) counts[r] = draw(count + 1);
  for (int a = 0; a < size; a++)
    for (int b = 0; b < size; b++) pairs[a][b] = in_place && b < a ? pairs[b][a] : draw(count + 1);
  for (int r = 0; r < size; r++) from[r] = pairs[r][rank];
  lay_out(counts, displs, size), lay_out(pairs[rank], to_displs, size), lay_out(from, from_displs, size);
  void *send = in_place ? MPI_IN_PLACE : ON(in), *root_send = rank == root ? send : ON(in);
  void *root_recv = in_place && rank == root ? MPI_IN_PLACE : ON(out);
  prepare(span);
  int kind = draw(9);
  switch (kind) {
  case 0: MPI_Bcast(ON(out), count, MPI_INT, root, comm); break;
  case 1: MPI_Gather(root_send, count, MPI_INT, ON(out), count, MPI_INT, root, comm); break;
  case 2: MPI_Gatherv(root_send, counts[rank], MPI_INT, ON(out), counts, displs, MPI_INT, root, comm); break;
  case 3: MPI_Scatter(ON(in), count, MPI_INT, root_recv, count, MPI_INT, root, comm); break;
  case 4: MPI_Scatterv(ON(in), counts, displs, MPI_INT, root_recv, counts[rank], MPI_INT, root, comm); break;
  case 5: MPI_Allgather(send, count, MPI_INT, ON(out), count, MPI_INT, comm); break;
  case 6:
    if (size == 1) displs[0] = 0;  // MPICH 4.0 ignores it on one rank
    MPI_Allgatherv(send, counts[rank], MPI_INT, ON(out), counts, displs, MPI_INT, comm); break;
  case 7: MPI_Alltoall(send, count, MPI_INT, ON(out), count, MPI_INT, comm); break;
  case 8: MPI_Alltoallv(send, pairs[rank], to_displs, MPI_INT, ON(out), from, from_displs, MPI_INT, comm); break;
  }
  show((const char *[]){"bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall", "alltoallv"}[kind], span);
}

// One call several times over, with buffers that move, and that are in place now and then.
static void repeats(MPI_Comm comm, int rank, int size) {
  int kind = draw(7), root = draw(size), count = draw(4) ? draw(4) : draw(300);
  for (int turn = 0; turn < 5; turn++) {
    int in_place = draw(3) == 0, at_root = rank == root, span = count * size + 4;
    void *from = ON(in + draw(4)), *to = ON(out + draw(4)), *send = in_place ? MPI_IN_PLACE : from;
    prepare(span);
    switch (kind) {
    case 0: MPI_Bcast(to, count, MPI_INT, root, comm); break;
    case 1: MPI_Reduce(rank ? from : send, rank ? NULL : to, count, MPI_INT, MPI_SUM, 0, comm); break;
    case 2: MPI_Allreduce(send, to, count, MPI_INT, MPI_SUM, comm); break;
    case 3: MPI_Gather(at_root ? send : from, count, MPI_INT, at_root ? to : NULL, count, MPI_INT, root, comm); break;
    case 4: MPI_Scatter(at_root ? from : NULL, count, MPI_INT, at_root && in_place ? MPI_IN_PLACE : to, count, MPI_INT, root, comm); break;
    case 5: MPI_Allgather(send, count, MPI_INT, to, count, MPI_INT, comm); break;
    case 6: MPI_Alltoall(send, count, MPI_INT, to, count, MPI_INT, comm); break;
    }
    show("repeat", span);
  }
}

// Each rank sends a burst to one peer. Receives name a tag or take any, in another order, before or after the messages come.
static void messages(MPI_Comm comm, int rank, int size) {
  enum { burst = 6 };
  int shift = draw(size), dest = (rank + shift) % size, source = (rank + size - shift) % size, room = draw_count() + 1;
  int tags[burst], late = draw(2), named = draw(burst + 1), flag = 0;
  MPI_Request sends[burst], receives[burst];
  MPI_Status statuses[burst];
  prepare(burst * room);
  for (int i = 0; i < burst; i++) tags[i] = draw(3);
  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < burst; i++)
      if (pass != late)
        MPI_Isend(ON(in + i * room), draw(room + 1), MPI_INT, dest, tags[i], comm, &sends[i]);
      else
        MPI_Irecv(ON(out + i * room), room, MPI_INT, draw(2) ? source : MPI_ANY_SOURCE, i < named ? tags[burst - 1 - i] : MPI_ANY_TAG, comm, &receives[i]);
    MPI_Barrier(comm);
  }
  while (!flag) MPI_Test(&receives[0], &flag, &statuses[0]);
  MPI_Waitall(burst - 1, receives + 1, statuses + 1);
  for (int i = 0, got; i < burst; i++) {
    MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
    MPI_Get_count(&statuses[i], MPI_INT, &got);
    printf("%d %d status %d: %d %d %d\n", world_rank, step, i, statuses[i].MPI_SOURCE, statuses[i].MPI_TAG, got);
    CHECK(sends[i] == MPI_REQUEST_NULL && receives[i] == MPI_REQUEST_NULL);
  }
  show("burst", burst * room);
  MPI_Barrier(comm); // or a wildcard above could take the message below
  MPI_Sendrecv(ON(in), room, MPI_INT, rank + 1 < size ? rank + 1 : MPI_PROC_NULL, 9, ON(out), room, MPI_INT, rank ? rank - 1 : MPI_PROC_NULL, 9, comm, statuses);
  CHECK(statuses[0].MPI_SOURCE == (rank ? rank - 1 : MPI_PROC_NULL));
  show("sendrecv", room);
}

static void operate(MPI_Comm comm) {
  int rank, size;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  printf("%d %d is %d of %d\n", world_rank, step, rank, size);
  for (int i = 0; i < 4; i++, step++) (void (*[])(MPI_Comm, int, int)){reductions, movements, messages, repeats}[draw(4)](comm, rank, size);
}

static void one_round(void) {
  MPI_Comm comm = MPI_COMM_WORLD;
  int colors[most_ranks], keys[most_ranks], kind = draw(6);
  for (int r = 0; r < most_ranks; r++) colors[r] = draw(5), keys[r] = draw(3);
  if (kind == 0) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (kind == 1) MPI_Comm_split(MPI_COMM_WORLD, colors[world_rank] ? colors[world_rank] / 3 : MPI_UNDEFINED, keys[world_rank], &comm);
  if (kind == 2) MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -world_rank, MPI_INFO_NULL, &comm);
  if (comm != MPI_COMM_NULL) operate(comm);
  if (comm != MPI_COMM_NULL && comm != MPI_COMM_WORLD) MPI_Comm_free(&comm);
}

int main(int argc, char **argv) { return MIRROR(0, in), MIRROR(1, out), play(argc, argv, one_round); }
