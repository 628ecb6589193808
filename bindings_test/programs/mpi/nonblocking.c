// Seeded random send modes, ways to complete, nonblocking collectives that overlap, the program's own operations,
// and topologies.
#include "maps.h"
#include "script.h"

enum { most = 20000, at_once = 4, space = most * most_ranks * 3 };
static unsigned in[at_once][space], out[at_once][space];

static int draw_count(void) {
  static const int scales[] = {2, 20, 400, most};
  return draw(scales[draw(COUNT(scales))]);
}

static void prepare(int slot, int count) {
  for (int i = 0; i < count; i++) {
    in[slot][i] = next_random(&data) % 7;
    out[slot][i] = next_random(&data) % 7;
  }
  put(in[slot], count * sizeof(int));
  put(out[slot], count * sizeof(int));
}

// Completes some requests in one of the six ways that there are.
static void complete(int n, MPI_Request *requests) {
  MPI_Status statuses[2 * at_once];
  int indices[2 * at_once];
  int flag = 0, index = 0, done = 0;
  switch (draw(6)) {
    case 0:
      MPI_Waitall(n, requests, statuses);
      break;
    case 1:
      while (!flag) MPI_Testall(n, requests, &flag, statuses);
      break;
    case 2:
      while (index != MPI_UNDEFINED) MPI_Waitany(n, requests, &index, MPI_STATUS_IGNORE);
      break;
    case 3:
      while (!flag || index != MPI_UNDEFINED) MPI_Testany(n, requests, &index, &flag, MPI_STATUS_IGNORE);
      break;
    case 4:
      while (done != MPI_UNDEFINED) MPI_Waitsome(n, requests, &done, indices, statuses);
      break;
    default:
      while (done != MPI_UNDEFINED) MPI_Testsome(n, requests, &done, indices, statuses);
  }
}

// The slot is also the tag.
static void start_send(int slot, int count, int dest, MPI_Request *request) {
  typedef int maker(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
  maker *const immediate[] = {MPI_Isend, MPI_Issend, MPI_Ibsend};
  maker *const persistent[] = {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init};
  int is_persistent = draw(2);
  maker *make = (is_persistent ? persistent : immediate)[draw(3)];
  make(ON(in[slot]), count, MPI_UNSIGNED, dest, slot, MPI_COMM_WORLD, request);
  if (is_persistent) MPI_Start(request);
}

static void start_receive(int slot, int count, int source, MPI_Request *request) {
  enum { probe, iprobe, mprobe, improbe, persistent, ways } way = draw(ways);
  if (way == persistent) {
    MPI_Recv_init(ON(out[slot]), count, MPI_UNSIGNED, source, slot, MPI_COMM_WORLD, request);
    MPI_Startall(1, request);
    return;
  }
  MPI_Message message;
  MPI_Status status;
  int found = 0;
  if (way == probe) MPI_Probe(MPI_ANY_SOURCE, slot, MPI_COMM_WORLD, &status);
  if (way == mprobe) MPI_Mprobe(source, slot, MPI_COMM_WORLD, &message, &status);
  while (way == iprobe && !found) MPI_Iprobe(source, slot, MPI_COMM_WORLD, &found, &status);
  while (way == improbe && !found) MPI_Improbe(MPI_ANY_SOURCE, slot, MPI_COMM_WORLD, &found, &message, &status);
  MPI_Get_count(&status, MPI_UNSIGNED, &count);
  SHOW("probed %d %d %d", status.MPI_SOURCE, status.MPI_TAG, count);
  if (way == mprobe || way == improbe) {
    MPI_Imrecv(ON(out[slot]), count, MPI_UNSIGNED, &message, request);
  } else {
    MPI_Irecv(ON(out[slot]), count, MPI_UNSIGNED, source, slot, MPI_COMM_WORLD, request);
  }
}

// Some messages go round a ring, and are received in the opposite order.
static void messages(void) {
  static char attached[at_once * (most * sizeof(int) + MPI_BSEND_OVERHEAD)];
  MPI_Buffer_attach(attached, sizeof attached);
  MPI_Request requests[2 * at_once];
  int counts[at_once];
  int shift = draw(world_size);
  for (int i = 0; i < at_once; i++) {
    counts[i] = draw_count();
    prepare(i, counts[i] + 1);
    start_send(i, counts[i], (world_rank + shift) % world_size, &requests[i]);
  }
  for (int i = at_once - 1; i >= 0; i--) {
    start_receive(i, counts[i], (world_rank + world_size - shift) % world_size, &requests[at_once + i]);
  }
  complete(2 * at_once, requests);
  for (int i = 0; i < 2 * at_once; i++) {
    if (requests[i] != MPI_REQUEST_NULL) MPI_Request_free(&requests[i]);
  }
  for (int i = 0; i < at_once; i++) SHOW("message %016lx", seen(out[i], (counts[i] + 1) * sizeof(int)));

  void *detached;
  int size;
  MPI_Buffer_detach(&detached, &size);
  CHECK(detached == attached && size == sizeof attached);
  MPI_Barrier(MPI_COMM_WORLD);
}

enum kind {
  bcast,
  reduce,
  allreduce,
  scan,
  exscan,
  reduce_scatter,
  reduce_scatter_block,
  gatherv,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  alltoallw,
  kinds
};

// The arguments of one collective. Its arrays must last until it is complete.
static struct call {
  enum kind kind;
  int count, root, in_place;
  // This is how many integers an element spans.
  int width;
  MPI_Datatype type;
  MPI_Op op;
  int counts[most_ranks], displs[most_ranks];
  MPI_Datatype types[most_ranks];
} calls[at_once];

static void draw_call(struct call *c, struct maps maps) {
  c->kind = draw(kinds);
  c->count = draw_count();
  c->root = draw(world_size);
  c->in_place = draw(3) == 0;
  int composing = draw(2);
  c->width = composing ? map_width : 1;
  c->type = composing ? maps.type : MPI_UNSIGNED;
  c->op = composing ? maps.composition : MPI_SUM;
  for (int r = 0; r < world_size; r++) {
    // In an exchange both ends must know a block's size.
    int is_exchange = c->kind == alltoallv || c->kind == alltoallw;
    c->counts[r] = is_exchange ? c->count / (1 + (r + world_rank) % 3) : draw(c->count + 1);
    c->displs[r] = c->count * (world_size - 1 - r);
    if (c->kind == alltoallw) c->displs[r] *= map_width * sizeof(int);
    c->types[r] = c->type;
  }
}

#define EITHER(blocking, started, ...) \
  (request ? started(__VA_ARGS__, MPI_COMM_WORLD, request) : blocking(__VA_ARGS__, MPI_COMM_WORLD))

// The call blocks unless there is a request.
static int issue(int slot, MPI_Request *request) {
  const struct call *c = &calls[slot];
  void *own = ON(in[slot]);
  void *send = c->in_place ? MPI_IN_PLACE : own;
  void *recv = ON(out[slot]);
  int own_count = c->counts[world_rank];
  MPI_Datatype t = c->type;
  switch (c->kind) {
    case bcast:
      return EITHER(MPI_Bcast, MPI_Ibcast, recv, c->count, t, c->root);
    case reduce:
      return EITHER(MPI_Reduce, MPI_Ireduce, own, recv, c->count, t, c->op, c->root);
    case allreduce:
      return EITHER(MPI_Allreduce, MPI_Iallreduce, send, recv, c->count, t, c->op);
    case scan:
      return EITHER(MPI_Scan, MPI_Iscan, send, recv, c->count, t, c->op);
    case exscan:
      return EITHER(MPI_Exscan, MPI_Iexscan, send, recv, c->count, t, c->op);
    case reduce_scatter:
      return EITHER(MPI_Reduce_scatter, MPI_Ireduce_scatter, send, recv, c->counts, t, c->op);
    case reduce_scatter_block:
      return EITHER(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, send, recv, c->count, t, c->op);
    case gatherv:
      return EITHER(MPI_Gatherv, MPI_Igatherv, own, own_count, t, recv, c->counts, c->displs, t, c->root);
    case scatterv:
      return EITHER(MPI_Scatterv, MPI_Iscatterv, own, c->counts, c->displs, t, recv, own_count, t, c->root);
    case allgather:
      return EITHER(MPI_Allgather, MPI_Iallgather, send, c->count, t, recv, c->count, t);
    case allgatherv:
      return EITHER(MPI_Allgatherv, MPI_Iallgatherv, send, own_count, t, recv, c->counts, c->displs, t);
    case alltoall:
      return EITHER(MPI_Alltoall, MPI_Ialltoall, send, c->count, t, recv, c->count, t);
    case alltoallv:
      return EITHER(MPI_Alltoallv, MPI_Ialltoallv, send, c->counts, c->displs, t, recv, c->counts, c->displs, t);
    default:
      return EITHER(MPI_Alltoallw, MPI_Ialltoallw, send, c->counts, c->displs, c->types, recv, c->counts, c->displs,
                    c->types);
  }
}

// This has one integer more than any call can reach.
static int room_for(const struct call *c) { return map_width * c->count * world_size + 1; }

// Tells how much of the output MPI defines.
static int defined_output(const struct call *c) {
  if (c->kind == exscan && world_rank == 0) return 0;
  if (c->kind == reduce_scatter) return c->counts[world_rank] * c->width;
  if (c->kind == reduce_scatter_block) return c->count * c->width;
  return room_for(c);
}

// The first rank sends nothing. Open MPI picks an algorithm by each rank's send type, so we must not give the ranks
// different ones.
static void uneven(MPI_Datatype map) {
  int count = 1 << draw(15);
  int counts[most_ranks], displs[most_ranks];
  for (int r = 0; r < world_size; r++) {
    counts[r] = r ? count : 0;
    displs[r] = r * count;
  }
  int used = map_width * count * world_size;
  prepare(0, used);
  MPI_Allgatherv(ON(in[0]), counts[world_rank], map, ON(out[0]), counts, displs, map, MPI_COMM_WORLD);
  SHOW("uneven %016lx", seen(out[0], used * sizeof(int)));
}

// The type and the operation are freed while the calls are under way.
static void collectives(void) {
  struct maps maps = make_maps();
  uneven(maps.type);
  MPI_Request requests[at_once + 1];
  MPI_Ibarrier(MPI_COMM_WORLD, &requests[at_once]);
  for (int i = 0; i < at_once; i++) {
    draw_call(&calls[i], maps);
    prepare(i, room_for(&calls[i]));
    requests[i] = MPI_REQUEST_NULL;
    issue(i, draw(3) ? &requests[i] : NULL);
  }
  MPI_Reduce_local(ON(in[0] + space - 30), ON(out[0] + space - 30), 10, maps.type, maps.composition);
  free_maps(&maps);
  complete(at_once + 1, requests);
  for (int i = 0; i < at_once; i++) SHOW("collective %016lx", seen(out[i], defined_output(&calls[i]) * sizeof(int)));
}

static MPI_Group draw_group(MPI_Group world) {
  int listed[most_ranks];
  int n = 0;
  for (int r = 0; r < world_size; r++) {
    if (draw(2)) listed[n++] = r;
  }
  MPI_Group some, others, both;
  (draw(2) ? MPI_Group_incl : MPI_Group_excl)(world, n, listed, &some);
  MPI_Group_range_incl(world, 1, (int[][3]){{world_size - 1, 0, -1 - draw(2)}}, &others);
  // A union is the least likely to be empty, so it is drawn most often.
  int (*combine)(MPI_Group, MPI_Group, MPI_Group *) = MPI_Group_union;
  if (draw(3) == 0) combine = draw(2) ? MPI_Group_intersection : MPI_Group_difference;
  combine(others, some, &both);
  MPI_Group_free(&some);
  MPI_Group_free(&others);
  return both;
}

static MPI_Comm draw_subset(void) {
  MPI_Group world;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group members = draw_group(world);
  int rank, likeness;
  MPI_Group_rank(members, &rank);
  MPI_Group_compare(members, world, &likeness);
  SHOW("group %d %d %d", rank == MPI_UNDEFINED ? -1 : rank, likeness == MPI_IDENT, likeness == MPI_SIMILAR);
  MPI_Comm made = MPI_COMM_NULL;
  if (draw(2)) {
    MPI_Comm_create(MPI_COMM_WORLD, members, &made);
  } else if (rank != MPI_UNDEFINED) {
    MPI_Comm_create_group(MPI_COMM_WORLD, members, 3, &made);
  }
  MPI_Group_free(&world);
  MPI_Group_free(&members);
  return made;
}

// Gives a grid of two dimensions, or a ring in which each rank also reaches the next but one.
static MPI_Comm draw_topology(MPI_Comm comm) {
  int rank, size;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  MPI_Comm shaped;
  if (draw(2) || size == 1) {
    int dims[2] = {0, 0};
    MPI_Dims_create(size, 2, dims);
    SHOW("dims %d %d", dims[0], dims[1]);
    MPI_Cart_create(comm, 2, dims, (int[]){draw(2), 0}, 0, &shaped);
  } else {
    int before[] = {(rank + size - 1) % size, (rank + 2 * size - 2) % size};
    int after[] = {(rank + 1) % size, (rank + 2) % size};
    int weights[] = {1, 2};
    MPI_Dist_graph_create_adjacent(comm, 2, before, weights, 2, after, weights, MPI_INFO_NULL, 0, &shaped);
  }
  return shaped;
}

static void neighbours(void) {
  MPI_Comm subset = draw_subset();
  if (subset == MPI_COMM_NULL) return;
  MPI_Comm shaped = draw_topology(subset);
  MPI_Comm twin;
  MPI_Request request;
  MPI_Comm_idup(shaped, &twin, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  int count = draw_count();
  prepare(0, 4 * count + 1);
  if (draw(2)) {
    MPI_Neighbor_allgather(ON(in[0]), count, MPI_UNSIGNED, ON(out[0]), count, MPI_UNSIGNED, twin);
  } else {
    MPI_Ineighbor_alltoall(ON(in[0]), count, MPI_UNSIGNED, ON(out[0]), count, MPI_UNSIGNED, twin, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  SHOW("neighbours %016lx", seen(out[0], (4 * count + 1) * sizeof(int)));
  MPI_Comm_free(&twin);
  MPI_Comm_free(&shaped);
  MPI_Comm_free(&subset);
}

static void one_round(void) {
  messages();
  step++;
  collectives();
  step++;
  neighbours();
}

int main(int argc, char **argv) {
  MIRROR(0, in);
  MIRROR(1, out);
  return play(argc, argv, one_round);
}
