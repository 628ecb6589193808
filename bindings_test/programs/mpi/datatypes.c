// Seeded random datatypes: their bounds, and what they move in messages, packing and collectives.
#include "script.h"

enum { room = 8 << 20 };
static unsigned char in[room], out[room], packed[room];
static int has_struct;

static void release(MPI_Datatype t) {
  int n, combiner;
  MPI_Type_get_envelope(t, &n, &n, &n, &combiner);
  if (combiner != MPI_COMBINER_NAMED) MPI_Type_free(&t);
}

static MPI_Aint extent_of(MPI_Datatype t) {
  MPI_Aint lower, extent;
  MPI_Type_get_extent(t, &lower, &extent);
  return extent;
}

// No type overlaps itself, so each can receive. Blocks may come in falling order.
// MPICH 4.0 truncates long messages whose basic types differ in size, so structs come in small numbers and no pair has padding.
static MPI_Datatype draw_type(int depth) {
  const MPI_Datatype basic[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX, MPI_2INT, MPI_FLOAT_INT};
  if (depth == 0) return basic[draw(COUNT(basic))];
  MPI_Datatype old = draw_type(draw(depth)), made, parts[3];
  MPI_Aint extent = extent_of(old), bytes[3], lower;
  int count = 1 + draw(3), length = 1 + draw(3), falling = draw(2), lengths[3], places[3], sizes[3], starts[3];
  for (int i = 0; i < 3; i++) {
    lengths[i] = 1 + draw(3), starts[i] = draw(2), sizes[i] = lengths[i] + starts[i] + draw(2);
    places[i] = 4 * (falling ? 2 - i : i) + draw(2), bytes[i] = places[i] * extent;
  }
  switch (draw(11)) {
  case 0: MPI_Type_contiguous(count, old, &made); break;
  case 1: MPI_Type_vector(count + 7 * draw(2), length, length + draw(3), old, &made); break;
  case 2: MPI_Type_create_hvector(count, length, -(length + draw(2)) * extent, old, &made); break;
  case 3: MPI_Type_indexed(count, lengths, places, old, &made); break;
  case 4: MPI_Type_create_hindexed(count, lengths, bytes, old, &made); break;
  case 5: MPI_Type_create_indexed_block(count, length, places, old, &made); break;
  case 6: MPI_Type_create_hindexed_block(count, length, bytes, old, &made); break;
  case 7: MPI_Type_dup(old, &made); break;
  case 8:
    MPI_Type_get_extent(old, &lower, &extent);
    MPI_Type_create_resized(old, lower - 16 * draw(2), extent + 32, &made);
    break;
  case 9: MPI_Type_create_subarray(count, sizes, lengths, starts, falling ? MPI_ORDER_C : MPI_ORDER_FORTRAN, basic[draw(5)], &made); break;
  default:
    for (int i = 0; i < 3; i++) parts[i] = basic[draw(COUNT(basic))], bytes[i] = 16 * places[i];
    has_struct = 1;
    MPI_Type_create_struct(count, lengths, bytes, parts, &made);
  }
  release(old);
  return made;
}

static MPI_Datatype draw_darray(void) {
  int sizes[2], ways[2], arguments[2], grid[2];
  for (int i = 0; i < 2; i++) {
    int cyclic = draw(2);
    grid[i] = 1 + draw(3), sizes[i] = 12 + draw(9);
    ways[i] = cyclic ? MPI_DISTRIBUTE_CYCLIC : MPI_DISTRIBUTE_BLOCK, arguments[i] = cyclic ? 1 + draw(3) : MPI_DISTRIBUTE_DFLT_DARG;
  }
  int ranks = grid[0] * grid[1], rank = draw(ranks);
  MPI_Datatype made;
  MPI_Type_create_darray(ranks, rank, 2, sizes, ways, arguments, grid, draw(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN, MPI_INT, &made);
  return made;
}

static void one_round(void) {
  has_struct = 0;
  MPI_Datatype t = draw(10) ? draw_type(1 + draw(3)) : draw_darray();
  MPI_Type_commit(&t);
  MPI_Aint lower, extent, true_lower, true_extent;
  int size, position = 0, got, basics, root = draw(world_size);
  MPI_Type_size(t, &size);
  MPI_Type_get_extent(t, &lower, &extent);
  MPI_Type_get_true_extent(t, &true_lower, &true_extent);
  SHOW("size %d bounds %ld %ld true %ld %ld", size, (long)lower, (long)extent, (long)true_lower, (long)true_extent);

  int count = 1 + draw(draw(3) || has_struct ? 3 : 1 + 200000 / extent), used = extent * count * world_size + 64;
  if (used > room) return release(t);
  unsigned char *from = (unsigned char *)ON(in) - lower, *to = (unsigned char *)ON(out) - lower;
  for (int i = 0; i < used; i++) in[i] = next_random(&data), out[i] = i;
  put(in, used), put(out, used);
  MPI_Pack(from, count, t, ON(packed), room, &position, MPI_COMM_WORLD);
  SHOW("packed %d %016lx", position, seen(packed, position));

  int next = (world_rank + 1) % world_size, previous = (world_rank + world_size - 1) % world_size, fewer = count - draw(2);
  MPI_Status status = {0};
  switch (draw(8)) {
  case 0: MPI_Sendrecv(from, fewer, t, next, 0, to, count, t, previous, 0, MPI_COMM_WORLD, &status); break;
  case 1: MPI_Sendrecv(ON(packed), position, MPI_PACKED, next, 0, to, count, t, previous, 0, MPI_COMM_WORLD, &status); break;
  case 2: MPI_Sendrecv_replace(to, count, t, next, 0, previous, 0, MPI_COMM_WORLD, &status); break;
  case 3: got = 0, MPI_Unpack(ON(packed), position, &got, to, fewer, t, MPI_COMM_WORLD); break;
  case 4: MPI_Bcast(world_rank == root ? from : to, count, t, root, MPI_COMM_WORLD); break;
  case 5: MPI_Gather(from, count, t, to, count, t, root, MPI_COMM_WORLD); break;
  case 6: MPI_Allgather(from, count, t, to, count, t, MPI_COMM_WORLD); break;
  case 7: MPI_Alltoall(from, count, t, to, count, t, MPI_COMM_WORLD); break;
  }
  MPI_Get_count(&status, t, &got);
  MPI_Get_elements(&status, MPI_BYTE, &basics);
  SHOW("received %d %d %016lx", got, basics, seen(out, used));
  release(t);
}

int main(int argc, char **argv) { return MIRROR(0, in), MIRROR(1, out), MIRROR(2, packed), play(argc, argv, one_round); }
