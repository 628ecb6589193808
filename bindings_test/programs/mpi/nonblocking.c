// Seeded random send modes, ways to complete, nonblocking collectives that overlap, the program's own operations, and topologies.
#include "script.h"

enum { most = 20000, at_once = 4, space = most * most_ranks * 3 };
static unsigned in[at_once][space], out[at_once][space];

static int draw_count(void) {
  static const int scales[] = {2, 20, 400, most};
  return draw(scales[draw(COUNT(scales))]);
}

static void prepare(int slot, int count) {
  for (int i = 0; i < count; i++) in[slot][i] = next_random(&data) % 7, out[slot][i] = next_random(&data) % 7;
  put(in[slot], count * sizeof(int)), put(out[slot], count * sizeof(int));
}

static void complete(int n, MPI_Request *requests, int way) {
  int flag = 0, index, done = 0, indices[2 * at_once];
  if (way == 0) MPI_Waitall(n, requests, (MPI_Status[2 * at_once]){{0}});
  while (way == 1 && !flag) MPI_Testall(n, requests, &flag, (MPI_Status[2 * at_once]){{0}});
  for (index = 0; way == 2 && index != MPI_UNDEFINED;) MPI_Waitany(n, requests, &index, MPI_STATUS_IGNORE);
  for (index = 0; way == 3 && !(flag && index == MPI_UNDEFINED);) MPI_Testany(n, requests, &index, &flag, MPI_STATUS_IGNORE);
  while (way == 4 && done != MPI_UNDEFINED) MPI_Waitsome(n, requests, &done, indices, (MPI_Status[2 * at_once]){{0}});
  while (way == 5 && done != MPI_UNDEFINED) MPI_Testsome(n, requests, &done, indices, (MPI_Status[2 * at_once]){{0}});
}

static void messages(void) {
  typedef int starter(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
  starter *const sends[] = {MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init};
  static char attached[at_once * (most * sizeof(int) + MPI_BSEND_OVERHEAD)];
  MPI_Buffer_attach(attached, sizeof attached);
  MPI_Request requests[2 * at_once];
  int shift = draw(world_size), to = (world_rank + shift) % world_size, from = (world_rank + world_size - shift) % world_size, counts[at_once];
  for (int i = 0; i < at_once; i++) {
    int mode = draw(COUNT(sends));
    prepare(i, (counts[i] = draw_count()) + 1);
    sends[mode](ON(in[i]), counts[i], MPI_UNSIGNED, to, i, MPI_COMM_WORLD, &requests[i]);
    if (mode >= 3) MPI_Start(&requests[i]);
  }
  for (int i = at_once - 1; i >= 0; i--) {
    MPI_Request *request = &requests[at_once + i];
    MPI_Message message;
    MPI_Status status;
    int way = draw(5), flag = 0, count = counts[i];
    if (way == 0) MPI_Probe(MPI_ANY_SOURCE, i, MPI_COMM_WORLD, &status);
    while (way == 1 && !flag) MPI_Iprobe(from, i, MPI_COMM_WORLD, &flag, &status);
    if (way == 2) MPI_Mprobe(from, i, MPI_COMM_WORLD, &message, &status);
    while (way == 3 && !flag) MPI_Improbe(MPI_ANY_SOURCE, i, MPI_COMM_WORLD, &flag, &message, &status);
    if (way < 4) MPI_Get_count(&status, MPI_UNSIGNED, &count), SHOW("probed %d %d %d", status.MPI_SOURCE, status.MPI_TAG, count);
    if (way < 2) MPI_Irecv(ON(out[i]), count, MPI_UNSIGNED, from, i, MPI_COMM_WORLD, request);
    else if (way < 4) MPI_Imrecv(ON(out[i]), count, MPI_UNSIGNED, &message, request);
    else MPI_Recv_init(ON(out[i]), count, MPI_UNSIGNED, from, i, MPI_COMM_WORLD, request), MPI_Startall(1, request);
  }
  complete(2 * at_once, requests, draw(6));
  for (int i = 0; i < 2 * at_once; i++)
    if (requests[i] != MPI_REQUEST_NULL) MPI_Request_free(&requests[i]);
  for (int i = 0; i < at_once; i++) SHOW("message %016lx", seen(out[i], (counts[i] + 1) * sizeof(int)));
  void *detached;
  int size;
  MPI_Buffer_detach(&detached, &size);
  CHECK(detached == attached && size == sizeof attached);
  MPI_Barrier(MPI_COMM_WORLD);
}

// Composes maps x -> a x + b, which is associative and does not commute. Each element has a gap between a and b.
static void compose(void *first, void *second, int *count, MPI_Datatype *type) {
  int size;
  MPI_Type_size(*type, &size);
  CHECK(size == 2 * sizeof(int));
  for (unsigned *f = first, *g = second, *end = f + 3 * *count; f < end; f += 3, g += 3) g[2] += (2 * g[0] + 1) * f[2], g[0] += f[0] + 2 * f[0] * g[0];
}

#define EITHER(blocking, started, ...) (request ? started(__VA_ARGS__, MPI_COMM_WORLD, request) : blocking(__VA_ARGS__, MPI_COMM_WORLD))

// Returns how much of the output is defined.
static int collective(int slot, MPI_Datatype map, MPI_Op own, MPI_Request *request) {
  static int counts[at_once][most_ranks], places[at_once][most_ranks];
  static MPI_Datatype types[at_once][most_ranks];
  int count = draw_count(), root = draw(world_size), composing = draw(2), width = composing ? 3 : 1, used = 3 * count * world_size + 1;
  int *n = counts[slot], *at = places[slot], in_place = draw(3) == 0, kind = draw(14);
  MPI_Datatype t = composing ? map : MPI_UNSIGNED;
  MPI_Op op = composing ? own : MPI_SUM;
  void *own_send = ON(in[slot]), *send = in_place ? MPI_IN_PLACE : own_send, *recv = ON(out[slot]);
  for (int r = 0; r < world_size; r++) n[r] = draw(count + 1), at[r] = count * (world_size - 1 - r);
  for (int r = 0; r < world_size && kind >= 12; r++) n[r] = count / (1 + (r + world_rank) % 3), at[r] *= kind == 13 ? 12 : 1, types[slot][r] = t;
  prepare(slot, used);
  switch (kind) {
  case 0: EITHER(MPI_Bcast, MPI_Ibcast, recv, count, t, root); break;
  case 1: EITHER(MPI_Reduce, MPI_Ireduce, own_send, recv, count, t, op, root); break;
  case 2: EITHER(MPI_Allreduce, MPI_Iallreduce, send, recv, count, t, op); break;
  case 3: EITHER(MPI_Scan, MPI_Iscan, send, recv, count, t, op); break;
  case 4: EITHER(MPI_Exscan, MPI_Iexscan, send, recv, count, t, op); return world_rank ? used : 0;
  case 5: EITHER(MPI_Reduce_scatter, MPI_Ireduce_scatter, send, recv, n, t, op); return n[world_rank] * width;
  case 6: EITHER(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, send, recv, count, t, op); return count * width;
  case 7: EITHER(MPI_Gatherv, MPI_Igatherv, own_send, n[world_rank], t, recv, n, at, t, root); break;
  case 8: EITHER(MPI_Scatterv, MPI_Iscatterv, own_send, n, at, t, recv, n[world_rank], t, root); break;
  case 9: EITHER(MPI_Allgather, MPI_Iallgather, send, count, t, recv, count, t); break;
  case 10: EITHER(MPI_Allgatherv, MPI_Iallgatherv, send, n[world_rank], t, recv, n, at, t); break;
  case 11: EITHER(MPI_Alltoall, MPI_Ialltoall, send, count, t, recv, count, t); break;
  case 12: EITHER(MPI_Alltoallv, MPI_Ialltoallv, send, n, at, t, recv, n, at, t); break;
  case 13: EITHER(MPI_Alltoallw, MPI_Ialltoallw, send, n, at, types[slot], recv, n, at, types[slot]); break;
  }
  return used;
}

// The first rank sends nothing. Open MPI picks an algorithm by each rank's send type, so we must not give the ranks different ones.
static void uneven(MPI_Datatype map) {
  int count = 1 << draw(15), n[most_ranks], at[most_ranks];
  for (int r = 0; r < world_size; r++) n[r] = r ? count : 0, at[r] = r * count;
  prepare(0, 3 * count * world_size);
  MPI_Allgatherv(ON(in[0]), n[world_rank], map, ON(out[0]), n, at, map, MPI_COMM_WORLD);
  SHOW("uneven %016lx", seen(out[0], 3 * count * world_size * sizeof(int)));
}

static void collectives(void) {
  MPI_Datatype map;
  MPI_Op own;
  MPI_Type_vector(2, 1, 2, MPI_UNSIGNED, &map);
  MPI_Type_commit(&map);
  MPI_Op_create(compose, 0, &own);
  uneven(map);
  MPI_Request requests[at_once + 1];
  int used[at_once];
  MPI_Ibarrier(MPI_COMM_WORLD, &requests[at_once]);
  for (int i = 0; i < at_once; i++) requests[i] = MPI_REQUEST_NULL, used[i] = collective(i, map, own, draw(3) ? &requests[i] : NULL);
  MPI_Reduce_local(ON(in[0] + space - 30), ON(out[0] + space - 30), 10, map, own);
  MPI_Type_free(&map);
  MPI_Op_free(&own);
  complete(at_once + 1, requests, draw(6));
  for (int i = 0; i < at_once; i++) SHOW("collective %016lx", seen(out[i], used[i] * sizeof(int)));
}

static MPI_Comm draw_subset(void) {
  int ranks[most_ranks], n = 0, range[1][3] = {{world_size - 1, 0, -1 - draw(2)}}, rank, likeness;
  for (int r = 0; r < world_size; r++)
    if (draw(2)) ranks[n++] = r;
  MPI_Group world, some, others, both;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  (draw(2) ? MPI_Group_incl : MPI_Group_excl)(world, n, ranks, &some);
  MPI_Group_range_incl(world, 1, range, &others);
  (draw(3) ? MPI_Group_union : draw(2) ? MPI_Group_intersection : MPI_Group_difference)(others, some, &both);
  MPI_Group_rank(both, &rank);
  MPI_Group_compare(both, world, &likeness);
  SHOW("group %d %d %d", rank == MPI_UNDEFINED ? -1 : rank, likeness == MPI_IDENT, likeness == MPI_SIMILAR);
  MPI_Comm made = MPI_COMM_NULL;
  if (draw(2)) MPI_Comm_create(MPI_COMM_WORLD, both, &made);
  else if (rank != MPI_UNDEFINED) MPI_Comm_create_group(MPI_COMM_WORLD, both, 3, &made);
  MPI_Group_free(&world), MPI_Group_free(&some), MPI_Group_free(&others), MPI_Group_free(&both);
  return made;
}

static void neighbours(void) {
  MPI_Comm subset = draw_subset(), shaped, twin;
  if (subset == MPI_COMM_NULL) return;
  int rank, size, dims[2] = {0, 0}, count = draw_count();
  MPI_Comm_rank(subset, &rank);
  MPI_Comm_size(subset, &size);
  MPI_Dims_create(size, 2, dims);
  int periods[2] = {draw(2), 0}, after[2] = {(rank + 1) % size, (rank + 2) % size}, before[2] = {(rank + size - 1) % size, (rank + 2 * size - 2) % size};
  if (draw(2) || size == 1) MPI_Cart_create(subset, 2, dims, periods, 0, &shaped);
  else MPI_Dist_graph_create_adjacent(subset, 2, before, (int[]){1, 2}, 2, after, (int[]){1, 2}, MPI_INFO_NULL, 0, &shaped);
  MPI_Request request;
  MPI_Comm_idup(shaped, &twin, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  prepare(0, 4 * count + 1);
  if (draw(2)) MPI_Neighbor_allgather(ON(in[0]), count, MPI_UNSIGNED, ON(out[0]), count, MPI_UNSIGNED, twin);
  else MPI_Ineighbor_alltoall(ON(in[0]), count, MPI_UNSIGNED, ON(out[0]), count, MPI_UNSIGNED, twin, &request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  SHOW("neighbours %d %d %016lx", dims[0], dims[1], seen(out[0], (4 * count + 1) * sizeof(int)));
  MPI_Comm_free(&twin), MPI_Comm_free(&shaped), MPI_Comm_free(&subset);
}

static void one_round(void) { messages(), step++, collectives(), step++, neighbours(); }

int main(int argc, char **argv) { return MIRROR(0, in), MIRROR(1, out), play(argc, argv, one_round); }
