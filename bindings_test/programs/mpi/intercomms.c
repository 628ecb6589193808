// Seeded random intercommunicators: their constructors, their messages, and each collective in its blocking,
// nonblocking and persistent forms, with ordinary and large counts. The same collectives also run within each group.
#include "maps.h"
#include "script.h"

enum { most = 6000, space = most * most_ranks * map_width + 1 };
static unsigned in[space], out[space];

// A communicator as the collectives see it. Within one group the peers are that group.
struct team {
  MPI_Comm comm;
  int is_inter, rank, size, peers;
  // This is 0 in one group of an intercommunicator, and 1 in the other.
  int side;
};

static struct team team_of(MPI_Comm comm, int side) {
  struct team team = {.comm = comm, .side = side};
  MPI_Comm_test_inter(comm, &team.is_inter);
  MPI_Comm_rank(comm, &team.rank);
  MPI_Comm_size(comm, &team.size);
  team.peers = team.size;
  if (team.is_inter) MPI_Comm_remote_size(comm, &team.peers);
  return team;
}

static int draw_count(void) {
  static const int scales[] = {2, 20, 400, most};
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

// The arrays of a v or w form, in both widths.
struct blocks {
  int counts[most_ranks], displs[most_ranks];
  MPI_Count large_counts[most_ranks];
  MPI_Aint large_displs[most_ranks];
};

static void set_block(struct blocks *blocks, int peer, int count, int displacement) {
  blocks->counts[peer] = count;
  blocks->large_counts[peer] = count;
  blocks->displs[peer] = displacement;
  blocks->large_displs[peer] = displacement;
}

enum form { blocking, nonblocking, persistent, forms };

enum kind {
  barrier,
  bcast,
  reduce,
  allreduce,
  reduce_scatter,
  reduce_scatter_block,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  alltoallw,
  kinds
};

struct call {
  enum kind kind;
  enum form form;
  int large, count, root;
  // This is the caller's count in a call where each rank has its own.
  int own_count;
  struct blocks blocks;
  MPI_Datatype type, types[most_ranks];
  MPI_Op op;
  MPI_Comm comm;
  MPI_Request request;
};

// In an intercommunicator the root's group says only which rank it is.
static int draw_root(const struct team *team) {
  int root_side = draw(2);
  int number = draw(most_ranks);
  if (!team->is_inter || team->side != root_side) return number % team->peers;
  return team->rank == number % team->size ? MPI_ROOT : MPI_PROC_NULL;
}

// Each group divides the same number of elements among its own ranks, the last of which gets what is left.
static void divide_result(struct call *call, const struct team *team) {
  int left = call->count;
  for (int rank = 0; rank < team->size; rank++) {
    int share = rank == team->size - 1 ? left : left / 3;
    set_block(&call->blocks, rank, share, 0);
    left -= share;
  }
}

// The blocks lie in reverse order. A block's size is known at both of its ends.
static void lay_out_blocks(struct call *call, const struct team *team) {
  MPI_Aint lower, extent;
  MPI_Type_get_extent(call->type, &lower, &extent);
  int is_exchange = call->kind == alltoallv || call->kind == alltoallw;
  int unit = call->kind == alltoallw ? extent : 1;
  for (int peer = 0; peer < team->peers; peer++) {
    int count = call->count / (1 + (peer + (is_exchange ? team->rank : 0)) % 3);
    set_block(&call->blocks, peer, count, unit * call->count * (team->peers - 1 - peer));
    call->types[peer] = call->type;
  }
  call->own_count = call->count / (1 + team->rank % 3);
}

static struct call draw_call(const struct team *team, struct maps maps) {
  struct call call = {.comm = team->comm, .type = MPI_UNSIGNED, .op = MPI_SUM};
  call.kind = draw(kinds);
  call.form = draw(forms);
  call.large = draw(2);
  call.count = draw_count();
  call.root = draw_root(team);
  if (draw(2)) {
    call.type = maps.type;
    call.op = maps.composition;
  }
  if (call.kind == reduce_scatter) {
    divide_result(&call, team);
  } else if (call.kind == reduce_scatter_block) {
    // Both groups must have the same number of elements in all.
    call.own_count = call.count / most_ranks * team->peers;
  } else {
    lay_out_blocks(&call, team);
  }
  return call;
}

#define IN_FORM(name, started, width, ...)                                            \
  (c->form == blocking      ? MPI_##name##width(__VA_ARGS__, c->comm)                 \
   : c->form == nonblocking ? MPI_##started##width(__VA_ARGS__, c->comm, &c->request) \
                            : MPI_##name##_init##width(__VA_ARGS__, c->comm, MPI_INFO_NULL, &c->request))

// Makes the call c in its form and width. In the arguments, counts and displs are the arrays of that width.
#define ISSUE(name, started, ...)                                             \
  if (c->large) {                                                             \
    __attribute__((unused)) const MPI_Count *counts = c->blocks.large_counts; \
    __attribute__((unused)) const MPI_Aint *displs = c->blocks.large_displs;  \
    return IN_FORM(name, started, _c, __VA_ARGS__);                           \
  } else {                                                                    \
    __attribute__((unused)) const int *counts = c->blocks.counts;             \
    __attribute__((unused)) const int *displs = c->blocks.displs;             \
    return IN_FORM(name, started, , __VA_ARGS__);                             \
  }

static int issue(struct call *c) {
  void *send = ON(in);
  void *recv = ON(out);
  MPI_Datatype t = c->type;
  switch (c->kind) {
    case bcast:
      ISSUE(Bcast, Ibcast, recv, c->count, t, c->root)
    case reduce:
      ISSUE(Reduce, Ireduce, send, recv, c->count, t, c->op, c->root)
    case allreduce:
      ISSUE(Allreduce, Iallreduce, send, recv, c->count, t, c->op)
    case reduce_scatter:
      ISSUE(Reduce_scatter, Ireduce_scatter, send, recv, counts, t, c->op)
    case reduce_scatter_block:
      ISSUE(Reduce_scatter_block, Ireduce_scatter_block, send, recv, c->own_count, t, c->op)
    case gather:
      ISSUE(Gather, Igather, send, c->count, t, recv, c->count, t, c->root)
    case gatherv:
      ISSUE(Gatherv, Igatherv, send, c->own_count, t, recv, counts, displs, t, c->root)
    case scatter:
      ISSUE(Scatter, Iscatter, send, c->count, t, recv, c->count, t, c->root)
    case scatterv:
      ISSUE(Scatterv, Iscatterv, send, counts, displs, t, recv, c->own_count, t, c->root)
    case allgather:
      ISSUE(Allgather, Iallgather, send, c->count, t, recv, c->count, t)
    case allgatherv:
      ISSUE(Allgatherv, Iallgatherv, send, c->own_count, t, recv, counts, displs, t)
    case alltoall:
      ISSUE(Alltoall, Ialltoall, send, c->count, t, recv, c->count, t)
    case alltoallv:
      ISSUE(Alltoallv, Ialltoallv, send, counts, displs, t, recv, counts, displs, t)
    case alltoallw:
      ISSUE(Alltoallw, Ialltoallw, send, counts, displs, c->types, recv, counts, displs, c->types)
    default:
      if (c->form == blocking) return MPI_Barrier(c->comm);
      if (c->form == nonblocking) return MPI_Ibarrier(c->comm, &c->request);
      return MPI_Barrier_init(c->comm, MPI_INFO_NULL, &c->request);
  }
}

static void collective(const struct team *team) {
  struct maps maps = make_maps();
  struct call call = draw_call(team, maps);
  int used = map_width * call.count * world_size + 1;

  // A persistent call is started twice, on other data.
  int starts = call.form == persistent ? 2 : 1;
#if defined MPICH_NUMVERSION && MPICH_NUMVERSION < 50000000
  // MPICH 4.0's persistent gathers give wrong values, and its nonblocking broadcast between groups may abort.
  // Its blocking forms are still the oracle.
  call.form = blocking;
#endif
  if (call.form == persistent) issue(&call);
  for (int start = 0; start < starts; start++) {
    prepare(used);
    if (call.form == persistent) {
      MPI_Start(&call.request);
    } else {
      issue(&call);
    }
    if (call.form != blocking) MPI_Wait(&call.request, MPI_STATUS_IGNORE);
    SHOW("inter %d kind %d count %d: %016lx", team->is_inter, call.kind, call.count, seen(out, used * sizeof *out));
  }
  if (call.form == persistent) MPI_Request_free(&call.request);
  free_maps(&maps);
}

// Each rank sends to every rank of the other group, with its own rank as the tag.
static void messages(const struct team *team) {
  int count = draw_count();
  int way = draw(3);
  MPI_Request sends[most_ranks];
  prepare(count + 1);
  for (int peer = 0; peer < team->peers; peer++) {
    MPI_Isend(ON(in), count, MPI_UNSIGNED, peer, team->rank, team->comm, &sends[peer]);
  }
  for (int peer = 0; peer < team->peers; peer++) {
    MPI_Status status;
    MPI_Message message;
    if (way == 0) {
      MPI_Recv(ON(out), count, MPI_UNSIGNED, MPI_ANY_SOURCE, peer, team->comm, &status);
    } else if (way == 1) {
      MPI_Probe(MPI_ANY_SOURCE, peer, team->comm, &status);
      MPI_Recv(ON(out), count, MPI_UNSIGNED, status.MPI_SOURCE, MPI_ANY_TAG, team->comm, &status);
    } else {
      MPI_Mprobe(peer, MPI_ANY_TAG, team->comm, &message, MPI_STATUS_IGNORE);
      MPI_Mrecv(ON(out), count, MPI_UNSIGNED, &message, &status);
    }
    SHOW("message from %d with tag %d: %016lx", status.MPI_SOURCE, status.MPI_TAG,
         seen(out, (count + 1) * sizeof *out));
  }
  MPI_Waitall(team->peers, sends, (MPI_Status[most_ranks]){{0}});
}

static void show_members(const char *title, MPI_Group group) {
  MPI_Group world;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  int size;
  MPI_Group_size(group, &size);
  for (int rank = 0; rank < size; rank++) {
    int in_world;
    MPI_Group_translate_ranks(group, 1, &rank, world, &in_world);
    SHOW("%s rank %d is %d", title, rank, in_world);
  }
  MPI_Group_free(&world);
  MPI_Group_free(&group);
}

// Shows who is in a communicator, runs some calls on it, and frees it.
static void exercise(MPI_Comm comm, int side) {
  struct team team = team_of(comm, side);
  MPI_Group group;
  MPI_Comm_group(comm, &group);
  show_members("local", group);
  if (team.is_inter) {
    MPI_Comm_remote_group(comm, &group);
    show_members("remote", group);
    messages(&team);
  }
  for (int i = 0; i < 3; i++) collective(&team);
  MPI_Comm_free(&comm);
}

// Gives MPI_COMM_NULL to a rank that is left out.
static MPI_Comm draw_offspring(const struct team *team) {
  MPI_Comm made;
  MPI_Request request;
  MPI_Group local, some;
  int salt = draw(6);
  switch (draw(5)) {
    case 0:
      MPI_Comm_dup(team->comm, &made);
      break;
    case 1:
      MPI_Comm_idup(team->comm, &made, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      break;
    case 2:
      MPI_Comm_split(team->comm, world_rank == salt ? MPI_UNDEFINED : team->rank % 2, -team->rank, &made);
      break;
    case 3:
      MPI_Comm_group(team->comm, &local);
      MPI_Group_range_incl(local, 1, (int[][3]){{team->size - 1, 0, -1 - salt % 2}}, &some);
      MPI_Comm_create(team->comm, some, &made);
      MPI_Group_free(&some);
      MPI_Group_free(&local);
      break;
    default:
      MPI_Intercomm_merge(team->comm, team->side == salt % 2, &made);
  }
  return made;
}

// The ranks are shuffled, and the first few are one group. Any rank may lead a group.
static void one_round(void) {
  int order[most_ranks];
  for (int i = 0; i < world_size; i++) {
    int other = draw(i + 1);
    order[i] = other < i ? order[other] : i;
    order[other] = i;
  }
  int place = 0;
  while (order[place] != world_rank) place++;
  int first_size = world_size > 1 ? 1 + draw(world_size - 1) : 1;
  int side = place >= first_size;
  MPI_Comm local;
  MPI_Comm_split(MPI_COMM_WORLD, side, place, &local);
  if (world_size == 1) {
    exercise(local, side);
    return;
  }

  int first_leader = draw(first_size);
  int second_leader = draw(world_size - first_size);
  int remote_leader = order[side ? first_leader : first_size + second_leader];
  MPI_Comm inter;
  MPI_Intercomm_create(local, side ? second_leader : first_leader, MPI_COMM_WORLD, remote_leader, 7, &inter);
  struct team team = team_of(inter, side);
  MPI_Comm offspring = draw_offspring(&team);
  if (offspring != MPI_COMM_NULL) {
    int likeness;
    MPI_Comm_compare(inter, offspring, &likeness);
    SHOW("congruent %d, similar %d", likeness == MPI_CONGRUENT, likeness == MPI_SIMILAR);
  }
  exercise(inter, side);
  step++;
  exercise(local, side);
  step++;
  if (offspring != MPI_COMM_NULL) exercise(offspring, side);
}

int main(int argc, char **argv) {
  MIRROR(0, in);
  MIRROR(1, out);
  return play(argc, argv, one_round);
}
