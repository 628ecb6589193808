// Seeded exchanges that repeat, as a solver's do. The engine carries them in other ways once it has seen a few, and
// according to whether their data has changed.
#include "script.h"

enum { most = 45000, sides = 2, room = most_ranks * most };

static int in[room], out[room];
static MPI_Datatype every_other;

// Sizes fall on both sides of a fragment, of the eager limit, and of the largest message that is swapped.
static int draw_count(void) {
  static const int edges[] = {26, 500, 2048, 4096, 8192, 8192, 20000, 40960};
  return edges[draw(COUNT(edges))] - 2 + draw(5);
}

// The input is new, as it was, or changed in one place, which a look at a few others will miss.
static void prepare(int count) {
  int kind = draw(4);
  if (kind == 1) in[draw(count)] = next_random(&data) % 1000;
  for (int i = 0; kind > 1 && i < count; i++) in[i] = next_random(&data) % 1000;
  memset(out, 0, count * sizeof *out);
  put(in, count * sizeof *in);
  put(out, count * sizeof *out);
}

static void show(const char *what, int count) { SHOW("%s %016lx", what, seen(out, count * sizeof *out)); }

static int neighbour(int side) { return (world_rank + world_size + 2 * side - 1) % world_size; }

static void start_receives(MPI_Request *requests, int span) {
  for (int side = 0; side < sides; side++)
    MPI_Irecv(ON(out + side * span), span, MPI_INT, neighbour(side), side, MPI_COMM_WORLD, &requests[side]);
}

// The two directions differ in size, so that what one rank has received does not match what it sends.
static void halo(void) {
  int counts[sides];
  for (int side = 0; side < sides; side++) counts[side] = draw_count();
  MPI_Datatype type = draw(4) == 0 ? every_other : MPI_INT;
  int receives_are_late = draw(3) == 0;
  const int span = 2 * most;
  MPI_Request requests[2 * sides];
  MPI_Status statuses[2 * sides];
  prepare(sides * span);
  if (!receives_are_late) start_receives(requests, span);
  for (int side = 0; side < sides; side++)
    MPI_Isend(ON(in + side * span), counts[side], type, neighbour(1 - side), side, MPI_COMM_WORLD,
              &requests[sides + side]);
  if (receives_are_late) {
    MPI_Probe(neighbour(1), 1, MPI_COMM_WORLD, statuses);
    start_receives(requests, span);
  }
  MPI_Waitall(COUNT(requests), requests, statuses);
  for (int side = 0; side < sides; side++) {
    int received;
    MPI_Get_count(&statuses[side], MPI_INT, &received);
    CHECK(received == counts[side]);
  }
  show("halo", sides * span);
}

static void collective(void) {
  int count = draw_count();
  int total = count * world_size;
  prepare(total);
  switch (draw(5)) {
  case 0:
    MPI_Alltoall(ON(in), count, MPI_INT, ON(out), count, MPI_INT, MPI_COMM_WORLD);
    break;
  case 1:
    MPI_Allgather(ON(in), count, MPI_INT, ON(out), count, MPI_INT, MPI_COMM_WORLD);
    break;
  case 2:
    MPI_Reduce_scatter_block(ON(in), ON(out), count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    break;
  case 3:
    MPI_Reduce(ON(in), ON(out), total, MPI_INT, MPI_SUM, draw(world_size), MPI_COMM_WORLD);
    break;
  default:
    MPI_Allreduce(ON(in), ON(out), total, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  show("collective", total);
}

static void one_round(void) {
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
  MPI_Type_commit(&every_other);
  halo();
  step++;
  collective();
  MPI_Type_free(&every_other);
}

int main(int argc, char **argv) {
  MIRROR(0, in);
  MIRROR(1, out);
  return play(argc, argv, one_round);
}
