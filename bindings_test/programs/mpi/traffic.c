// Seeded random messages and blocking collectives. Values are small integers, so the order of sums does not matter.
#include "script.h"

enum { most = 80000 };

static int in[most_ranks * (most + 2)], out[most_ranks * (most + 2)];

// This is the round's communicator.
static MPI_Comm comm;
static int rank, size;

// Sizes fall on both sides of every change of protocol.
static int draw_count(void) {
  static const int scales[] = {2, 30, 30, 300, 3000, 12000, most};
  return draw(scales[draw(COUNT(scales))]);
}

static void prepare(int count) {
  for (int i = 0; i < count; i++) {
    in[i] = next_random(&data) % 7;
    out[i] = next_random(&data) % 7;
  }
  put(in, count * sizeof *in);
  put(out, count * sizeof *out);
}

static void show(const char *what, int count) { SHOW("%s %016lx", what, seen(out, count * sizeof *out)); }

// Where MPI defines it, each result is shown with the int after it, which must not have changed.
static void reductions(void) {
  const MPI_Op ops[] = {MPI_SUM, MPI_MAX, MPI_MIN, MPI_BXOR, MPI_PROD};
  int count = draw_count();
  int root = draw(size);
  int in_place = draw(3) == 0;
  MPI_Op op = ops[draw(COUNT(ops))];
  void *send = in_place ? MPI_IN_PLACE : ON(in);
  int counts[most_ranks];
  for (int r = 0; r < size; r++) counts[r] = draw(count + 1);
  prepare(count * size + 1);
  switch (draw(6)) {
  case 0:
#ifdef MPICH // 4.0 crashes in place at a root other than 0.
    if (in_place && rank == root) send = memcpy(in, out, count * sizeof *in);
#endif
    MPI_Reduce(rank == root ? send : ON(in), rank == root ? ON(out) : NULL, count, MPI_INT, op, root, comm);
    show("reduce", count + 1);
    break;
  case 1:
    MPI_Allreduce(send, ON(out), count, MPI_INT, op, comm);
    show("allreduce", count + 1);
    break;
  case 2:
    MPI_Scan(send, ON(out), count, MPI_INT, op, comm);
    show("scan", count + 1);
    break;
  case 3:
    MPI_Exscan(send, ON(out), count, MPI_INT, op, comm);
    show("exscan", rank ? count + 1 : 0);
    break;
  case 4:
    MPI_Reduce_scatter(send, ON(out), counts, MPI_INT, op, comm);
    show("reduce_scatter", counts[rank] + !in_place);
    break;
  case 5:
    MPI_Reduce_scatter_block(send, ON(out), count, MPI_INT, op, comm);
    show("reduce_scatter_block", count + !in_place);
    break;
  }
}

// Blocks lie in reverse order, with gaps.
static void lay_out(const int *counts, int *displs) {
  int at = 1;
  for (int r = size - 1; r >= 0; r--) {
    displs[r] = at;
    at += counts[r] + 1;
  }
}

// pairs[a][b] is what rank a sends to rank b. In place, that must equal what it receives from b.
static void alltoallv(const void *send, int limit) {
  int pairs[most_ranks][most_ranks], received[most_ranks], send_displs[most_ranks], receive_displs[most_ranks];
  for (int a = 0; a < size; a++)
    for (int b = 0; b < size; b++) pairs[a][b] = send == MPI_IN_PLACE && b < a ? pairs[b][a] : draw(limit + 1);
  for (int r = 0; r < size; r++) received[r] = pairs[r][rank];
  lay_out(pairs[rank], send_displs);
  lay_out(received, receive_displs);
  MPI_Alltoallv(send, pairs[rank], send_displs, MPI_INT, ON(out), received, receive_displs, MPI_INT, comm);
}

static void movements(void) {
  static const char *const names[] = {"bcast",     "gather",     "gatherv",  "scatter",  "scatterv",
                                      "allgather", "allgatherv", "alltoall", "alltoallv"};
  int count = draw_count();
  int root = draw(size);
  int in_place = draw(3) == 0;
  int counts[most_ranks], displs[most_ranks];
  for (int r = 0; r < size; r++) counts[r] = draw(count + 1);
  lay_out(counts, displs);
  void *send = in_place ? MPI_IN_PLACE : ON(in);
  void *root_send = rank == root ? send : ON(in);
  void *root_recv = in_place && rank == root ? MPI_IN_PLACE : ON(out);
  int span = (count + 2) * size;
  prepare(span);
  int kind = draw(COUNT(names));
  switch (kind) {
  case 0: MPI_Bcast(ON(out), count, MPI_INT, root, comm); break;
  case 1: MPI_Gather(root_send, count, MPI_INT, ON(out), count, MPI_INT, root, comm); break;
  case 2: MPI_Gatherv(root_send, counts[rank], MPI_INT, ON(out), counts, displs, MPI_INT, root, comm); break;
  case 3: MPI_Scatter(ON(in), count, MPI_INT, root_recv, count, MPI_INT, root, comm); break;
  case 4: MPI_Scatterv(ON(in), counts, displs, MPI_INT, root_recv, counts[rank], MPI_INT, root, comm); break;
  case 5: MPI_Allgather(send, count, MPI_INT, ON(out), count, MPI_INT, comm); break;
  case 6:
    if (size == 1) displs[0] = 0; // MPICH 4.0 ignores it on one rank.
    MPI_Allgatherv(send, counts[rank], MPI_INT, ON(out), counts, displs, MPI_INT, comm);
    break;
  case 7: MPI_Alltoall(send, count, MPI_INT, ON(out), count, MPI_INT, comm); break;
  case 8: alltoallv(send, count); break;
  }
  show(names[kind], span);
}

// One call several times over, with buffers that move, and that are in place now and then.
static void repeats(void) {
  int kind = draw(7);
  int root = draw(size);
  int count = draw(4) ? draw(4) : draw(300);
  int span = count * size + 4;
  int at_root = rank == root;
  for (int turn = 0; turn < 5; turn++) {
    int in_place = draw(3) == 0;
    void *from = ON(in + draw(4));
    void *to = ON(out + draw(4));
    void *send = in_place ? MPI_IN_PLACE : from;
    void *scattered = at_root && in_place ? MPI_IN_PLACE : to;
    prepare(span);
    switch (kind) {
    case 0: MPI_Bcast(to, count, MPI_INT, root, comm); break;
    case 1: MPI_Reduce(rank ? from : send, rank ? NULL : to, count, MPI_INT, MPI_SUM, 0, comm); break;
    case 2: MPI_Allreduce(send, to, count, MPI_INT, MPI_SUM, comm); break;
    case 3: MPI_Gather(at_root ? send : from, count, MPI_INT, at_root ? to : NULL, count, MPI_INT, root, comm); break;
    case 4: MPI_Scatter(at_root ? from : NULL, count, MPI_INT, scattered, count, MPI_INT, root, comm); break;
    case 5: MPI_Allgather(send, count, MPI_INT, to, count, MPI_INT, comm); break;
    case 6: MPI_Alltoall(send, count, MPI_INT, to, count, MPI_INT, comm); break;
    }
    show("repeat", span);
  }
}

enum { burst = 6 };

// Completes all the requests in one of MPI's ways, and gives each its own status.
static void complete(int way, MPI_Request *requests, MPI_Status *statuses) {
  int done = 0;
  while (done < burst) {
    int indices[burst] = {0}, found = 1, flag = 1;
    MPI_Status reported[burst];
    switch (way) {
    case 0: MPI_Waitall(burst, requests, statuses); return;
    case 1:
      MPI_Testall(burst, requests, &flag, statuses);
      if (flag) return;
      break;
    case 2: MPI_Waitany(burst, requests, indices, reported); break;
    case 3: MPI_Testany(burst, requests, indices, &flag, reported); break;
    case 4: MPI_Waitsome(burst, requests, &found, indices, reported); break;
    case 5: MPI_Testsome(burst, requests, &found, indices, reported); break;
    case 6:
      indices[0] = done;
      MPI_Test(&requests[done], &flag, reported);
      break;
    }
    if (!flag) continue;
    for (int i = 0; i < found; i++) statuses[indices[i]] = reported[i];
    done += found;
  }
}

// Each rank sends a burst to one peer. Receives name a tag or take any, in another order, before or after the
// messages come.
static void messages(void) {
  int shift = draw(size);
  int dest = (rank + shift) % size;
  int source = (rank + size - shift) % size;
  int room = draw_count() + 1;
  int sending_pass = draw(2);
  int named = draw(burst + 1);
  int tags[burst];
  MPI_Request sends[burst], receives[burst];
  MPI_Status statuses[burst];
  prepare(burst * room);
  for (int i = 0; i < burst; i++) tags[i] = draw(3);
  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < burst; i++) {
      if (pass == sending_pass) {
        MPI_Isend(ON(in + i * room), draw(room + 1), MPI_INT, dest, tags[i], comm, &sends[i]);
      } else {
        int tag = i < named ? tags[burst - 1 - i] : MPI_ANY_TAG;
        MPI_Irecv(ON(out + i * room), room, MPI_INT, draw(2) ? source : MPI_ANY_SOURCE, tag, comm, &receives[i]);
      }
    }
    MPI_Barrier(comm);
  }
  complete(draw(7), receives, statuses);
  for (int i = 0; i < burst; i++) {
    int got;
    MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
    MPI_Get_count(&statuses[i], MPI_INT, &got);
    SHOW("status %d: %d %d %d", i, statuses[i].MPI_SOURCE, statuses[i].MPI_TAG, got);
    CHECK(sends[i] == MPI_REQUEST_NULL && receives[i] == MPI_REQUEST_NULL);
  }
  show("burst", burst * room);

  // Without this, a wildcard above could take the message below.
  MPI_Barrier(comm);
  int above = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
  int below = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  MPI_Sendrecv(ON(in), room, MPI_INT, above, 9, ON(out), room, MPI_INT, below, 9, comm, statuses);
  CHECK(statuses[0].MPI_SOURCE == below);
  show("sendrecv", room);
}

static void draw_communicator(void) {
  int kind = draw(6);
  int colors[most_ranks], keys[most_ranks];
  for (int r = 0; r < most_ranks; r++) {
    int group = draw(5);
    colors[r] = group ? group / 3 : MPI_UNDEFINED;
    keys[r] = draw(3);
  }
  comm = MPI_COMM_WORLD;
  if (kind == 0) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (kind == 1) MPI_Comm_split(MPI_COMM_WORLD, colors[world_rank], keys[world_rank], &comm);
  if (kind == 2) MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -world_rank, MPI_INFO_NULL, &comm);
}

static void one_round(void) {
  static void (*const steps[])(void) = {reductions, movements, messages, repeats};
  draw_communicator();
  if (comm == MPI_COMM_NULL) return;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  SHOW("is %d of %d", rank, size);
  for (int i = 0; i < 4; i++) {
    steps[draw(COUNT(steps))]();
    step++;
  }
  if (comm != MPI_COMM_WORLD) MPI_Comm_free(&comm);
}

int main(int argc, char **argv) {
  MIRROR(0, in);
  MIRROR(1, out);
  return play(argc, argv, one_round);
}
