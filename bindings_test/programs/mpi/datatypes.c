// Seeded random datatypes: their bounds, and what they move in messages, packing and collectives.
#include "script.h"

enum { room = 8 << 20, most_blocks = 3 };
static unsigned char in[room], out[room], packed[room];

// MPICH 4.0 truncates long messages whose basic types differ in size. So no pair here has padding, and a type that
// holds a struct is sent in small numbers.
static const MPI_Datatype basic[] = {MPI_CHAR, MPI_SHORT,    MPI_INT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX,
                                     MPI_2INT, MPI_FLOAT_INT};
enum { unpaired_basics = 5 };
static int has_struct;

static void release(MPI_Datatype t) {
  int ignored, combiner;
  MPI_Type_get_envelope(t, &ignored, &ignored, &ignored, &combiner);
  if (combiner != MPI_COMBINER_NAMED) MPI_Type_free(&t);
}

static int draw_order(void) { return draw(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN; }

static MPI_Datatype draw_subarray(int dimensions) {
  int sizes[most_blocks], subsizes[most_blocks], starts[most_blocks];
  for (int i = 0; i < dimensions; i++) {
    subsizes[i] = 1 + draw(3);
    starts[i] = draw(2);
    sizes[i] = starts[i] + subsizes[i] + draw(2);
  }
  int order = draw_order();
  MPI_Datatype made;
  MPI_Type_create_subarray(dimensions, sizes, subsizes, starts, order, basic[draw(unpaired_basics)], &made);
  return made;
}

static MPI_Datatype draw_struct(int count, const int *lengths, const int *places) {
  enum { widest_basic = 16 };
  MPI_Datatype parts[most_blocks], made;
  MPI_Aint bytes[most_blocks];
  for (int i = 0; i < count; i++) {
    parts[i] = basic[draw(COUNT(basic))];
    bytes[i] = widest_basic * places[i];
  }
  has_struct = 1;
  MPI_Type_create_struct(count, lengths, bytes, parts, &made);
  return made;
}

// No type overlaps itself, so each can receive. Blocks may come in falling order.
static MPI_Datatype draw_type(int depth) {
  if (depth == 0) return basic[draw(COUNT(basic))];
  MPI_Datatype old = draw_type(draw(depth));
  MPI_Aint lower, extent;
  MPI_Type_get_extent(old, &lower, &extent);

  int count = 1 + draw(most_blocks);
  int length = 1 + draw(3);
  int stride = length + draw(3);
  int falling = draw(2);
  int lengths[most_blocks], places[most_blocks];
  MPI_Aint bytes[most_blocks];
  for (int i = 0; i < most_blocks; i++) {
    lengths[i] = 1 + draw(3);
    places[i] = 4 * (falling ? most_blocks - 1 - i : i) + draw(2);
    bytes[i] = places[i] * extent;
  }
  MPI_Datatype made;
  switch (draw(11)) {
  case 0: MPI_Type_contiguous(count, old, &made); break;
  case 1: MPI_Type_vector(count + 7 * draw(2), length, stride, old, &made); break;
  case 2: MPI_Type_create_hvector(count, length, -stride * extent, old, &made); break;
  case 3: MPI_Type_indexed(count, lengths, places, old, &made); break;
  case 4: MPI_Type_create_hindexed(count, lengths, bytes, old, &made); break;
  case 5: MPI_Type_create_indexed_block(count, length, places, old, &made); break;
  case 6: MPI_Type_create_hindexed_block(count, length, bytes, old, &made); break;
  case 7: MPI_Type_dup(old, &made); break;
  case 8: MPI_Type_create_resized(old, lower - 16 * draw(2), extent + 32, &made); break;
  case 9: made = draw_subarray(count); break;
  default: made = draw_struct(count, lengths, places);
  }
  release(old);
  return made;
}

static MPI_Datatype draw_darray(void) {
  int sizes[2], ways[2], arguments[2], grid[2];
  for (int i = 0; i < 2; i++) {
    int cyclic = draw(2);
    grid[i] = 1 + draw(3);
    sizes[i] = 12 + draw(9);
    ways[i] = cyclic ? MPI_DISTRIBUTE_CYCLIC : MPI_DISTRIBUTE_BLOCK;
    arguments[i] = cyclic ? 1 + draw(3) : MPI_DISTRIBUTE_DFLT_DARG;
  }
  int ranks = grid[0] * grid[1];
  int rank = draw(ranks);
  MPI_Datatype made;
  MPI_Type_create_darray(ranks, rank, 2, sizes, ways, arguments, grid, draw_order(), MPI_INT, &made);
  return made;
}

// The MPIs that give the right results are older, or wrong in these calls. They do the same in a plainer way.
#ifndef RANKYOKE_MPI

static void partitioned(void *from, void *to, int count, MPI_Datatype t, int next, int previous, MPI_Status *status) {
  MPI_Sendrecv(from, count, t, next, 0, to, count, t, previous, 0, MPI_COMM_WORLD, status);
}

static void through_external32(void *from, void *to, int count, MPI_Datatype t) {
  MPI_Sendrecv(from, count, t, 0, 0, to, count, t, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

#else

// The second start is the first that may go in pieces.
static void partitioned(void *from, void *to, int count, MPI_Datatype t, int next, int previous, MPI_Status *status) {
  MPI_Request send, receive;
  MPI_Psend_init(from, count, 1, t, next, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &send);
  MPI_Precv_init(to, 1, count, t, previous, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &receive);
  for (int start = 0; start < 1 + step / 4 % 2; start++) {
    MPI_Start(&receive);
    MPI_Start(&send);
    for (int i = 0; i < count; i++) MPI_Pready(i, send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Wait(&receive, status);
  }
  MPI_Request_free(&send);
  MPI_Request_free(&receive);
}

static void through_external32(void *from, void *to, int count, MPI_Datatype t) {
  MPI_Aint written = 0, read = 0;
  MPI_Pack_external("external32", from, count, t, ON(packed), room, &written);
  MPI_Unpack_external("external32", ON(packed), written, &read, to, count, t);
  CHECK(read == written);
}

#endif

// Moves count elements in one of many ways. The first packed_bytes of packed hold them too.
static void move(void *from, void *to, int count, MPI_Datatype t, int packed_bytes) {
  const MPI_Comm world = MPI_COMM_WORLD;
  int next = (world_rank + 1) % world_size;
  int previous = (world_rank + world_size - 1) % world_size;
  int root = draw(world_size);
  int fewer = count - draw(2);
  int position = 0;
  MPI_Status status = {0};
  switch (draw(10)) {
  case 0: MPI_Sendrecv(from, fewer, t, next, 0, to, count, t, previous, 0, world, &status); break;
  case 1: MPI_Sendrecv(ON(packed), packed_bytes, MPI_PACKED, next, 0, to, count, t, previous, 0, world, &status); break;
  case 2: MPI_Sendrecv_replace(to, count, t, next, 0, previous, 0, world, &status); break;
  case 3: MPI_Unpack(ON(packed), packed_bytes, &position, to, fewer, t, world); break;
  case 4: MPI_Bcast(world_rank == root ? from : to, count, t, root, world); break;
  case 5: MPI_Gather(from, count, t, to, count, t, root, world); break;
  case 6: MPI_Allgather(from, count, t, to, count, t, world); break;
  case 7: MPI_Alltoall(from, count, t, to, count, t, world); break;
  case 8: partitioned(from, to, count, t, next, previous, &status); break;
  case 9: through_external32(from, to, count, t); break;
  }
  int elements, bytes;
  MPI_Get_count(&status, t, &elements);
  MPI_Get_elements(&status, MPI_BYTE, &bytes);
  SHOW("received %d %d", elements, bytes);
}

static void try_type(MPI_Datatype t) {
  MPI_Aint lower, extent, true_lower, true_extent;
  int size;
  MPI_Type_size(t, &size);
  MPI_Type_get_extent(t, &lower, &extent);
  MPI_Type_get_true_extent(t, &true_lower, &true_extent);
  SHOW("size %d bounds %ld %ld true %ld %ld", size, (long)lower, (long)extent, (long)true_lower, (long)true_extent);

  int few = draw(3) || has_struct;
  int count = 1 + draw(few ? 3 : 1 + 200000 / extent);
  int used = extent * count * world_size + 64;
  if (used > room) return;
  for (int i = 0; i < used; i++) {
    in[i] = next_random(&data);
    out[i] = i;
  }
  put(in, used);
  put(out, used);
  unsigned char *from = (unsigned char *)ON(in) - lower;
  unsigned char *to = (unsigned char *)ON(out) - lower;
  int position = 0;
  MPI_Pack(from, count, t, ON(packed), room, &position, MPI_COMM_WORLD);
  SHOW("packed %d %016lx", position, seen(packed, position));
  move(from, to, count, t, position);
  SHOW("moved %016lx", seen(out, used));
}

static void one_round(void) {
  has_struct = 0;
  MPI_Datatype t = draw(10) ? draw_type(1 + draw(3)) : draw_darray();
  MPI_Type_commit(&t);
  try_type(t);
  release(t);
}

int main(int argc, char **argv) {
  MIRROR(0, in);
  MIRROR(1, out);
  MIRROR(2, packed);
  return play(argc, argv, one_round);
}
