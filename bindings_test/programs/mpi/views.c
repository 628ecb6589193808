// Seeded random file views and ways of access. Each round shows the whole file, and what each rank reads back.
#include "script.h"

enum { most = 3 << 20 };
static int in[2 * most], out[2 * most];

static void prepare(int count) {
  for (int i = 0; i < count; i++) {
    in[i] = next_random(&data);
    out[i] = i;
  }
  put(in, count * sizeof *in);
  put(out, count * sizeof *out);
}

// The ranks' views never overlap, and may leave gaps. count becomes the number of ints that a rank is to write.
static MPI_Datatype draw_view(int *count) {
  int large = draw(8) == 0;
  int width = 1 + draw(draw(2) ? 3 : 900);
  int spacing = width + draw(2);
  int rows = 1 + draw(large ? 1500000 / (width * world_size) : 9);
  int period = spacing * world_size;
  // In every second row the ranks come in reverse order.
  int places[] = {spacing * world_rank, period + spacing * (world_size - 1 - world_rank)};
  MPI_Datatype two_rows, view;
  switch (draw(3)) {
  case 0:
    MPI_Type_create_subarray(2, (int[]){rows, period}, (int[]){rows, width}, (int[]){0, places[0]}, MPI_ORDER_C,
                             MPI_INT, &view);
    break;
  case 1:
    MPI_Type_create_indexed_block(2, width, places, MPI_INT, &two_rows);
    MPI_Type_create_resized(two_rows, 0, 2 * period * sizeof(int), &view);
    MPI_Type_free(&two_rows);
    break;
  default:
    MPI_Type_create_darray(world_size, world_rank, 1, (int[]){rows * width * world_size},
                           (int[]){MPI_DISTRIBUTE_CYCLIC}, &width, &world_size, MPI_ORDER_C, MPI_INT, &view);
  }
  MPI_Type_commit(&view);
  *count = rows * width;
  return view;
}

// Lets every rank see what the others have written.
static void settle(MPI_File file) {
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_sync(file);
}

enum { collective_ways = 3, all_ways = 6 };

static void write_in_way(int way, MPI_File file, int offset, int count, MPI_Datatype element) {
  MPI_Request request;
  MPI_Status status;
  MPI_File_seek(file, offset, MPI_SEEK_SET);
  switch (way) {
  case 0: MPI_File_write_all(file, ON(in), count, element, &status); break;
  case 1: MPI_File_write_at_all(file, offset, ON(in), count, element, &status); break;
  case 2:
    MPI_File_write_all_begin(file, ON(in), count, element);
    MPI_File_write_all_end(file, ON(in), &status);
    break;
  case 3: MPI_File_write(file, ON(in), count, element, &status); break;
  case 4: MPI_File_write_at(file, offset, ON(in), count, element, &status); break;
  case 5:
    MPI_File_iwrite_at(file, offset, ON(in), count, element, &request);
    MPI_Wait(&request, &status);
    break;
  }
}

static void through_view(MPI_File file, MPI_Datatype element) {
  int idle_rank = draw(2 * world_size);
  int offset = draw(3);
  int count;
  MPI_Datatype view = draw_view(&count);
  MPI_File_set_view(file, 4 * draw(50), MPI_INT, view, "native", MPI_INFO_NULL);
  MPI_Type_free(&view);
  // The ranks must choose alike, so this comes before one of them is made idle. Long independent writes are slow.
  int only_collective = count > 50000 || idle_rank < world_size;
  if (world_rank == idle_rank && world_size > 1) count = 0;
  prepare(2 * count);
  write_in_way(draw(only_collective ? collective_ways : all_ways), file, offset, count, element);
  settle(file);

  MPI_Status status;
  if (draw(2)) MPI_File_read_at_all(file, offset, ON(out), count, element, &status);
  else MPI_File_read_at(file, offset, ON(out), count, element, &status);
  int got;
  MPI_Offset place;
  MPI_Get_count(&status, MPI_INT, &got);
  MPI_File_get_byte_offset(file, offset, &place);
  SHOW("read %d from byte %lld %016lx", count ? got : 0, (long long)place, seen(out, 2 * count * sizeof(int)));
}

// One rank writes a header at the shared pointer, and then all write in rank order.
static void in_order(MPI_File file) {
  enum { header = 5 };
  MPI_Offset start, end;
  MPI_File_set_view(file, 4 * draw(50), MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  int count = next_random(&data) % (draw(2) ? 9 : 90000);
  int first_writer = draw(world_size);
  prepare(count + header);
  if (world_rank == first_writer) MPI_File_write_shared(file, ON(in), header, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_get_position_shared(file, &start);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_write_ordered(file, ON(in), count, MPI_INT, MPI_STATUS_IGNORE);
  settle(file);
  MPI_File_get_position_shared(file, &end);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_seek_shared(file, start, MPI_SEEK_SET);
  MPI_File_read_ordered(file, ON(out), count, MPI_INT, MPI_STATUS_IGNORE);
  SHOW("ordered %lld to %lld %016lx", (long long)start, (long long)end, seen(out, (count + header) * sizeof(int)));
}

// MPI leaves the gaps of a new file undefined, so this fills every byte that a round can reach.
static void fill(MPI_File file) {
  const int bytes = 4 * most;
  memset(in, 0x5a, bytes);
  put(in, bytes);
  if (world_rank == 0) {
    MPI_File_write(file, ON(in), bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_write(file, ON(in), bytes / 4, MPI_BYTE, MPI_STATUS_IGNORE);
  }
  settle(file);
}

static void show_whole(MPI_File file) {
  MPI_Offset size;
  MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
  MPI_File_get_size(file, &size);
  if (world_rank > 0) return;
  MPI_File_read(file, ON(out), size, MPI_BYTE, MPI_STATUS_IGNORE);
  SHOW("file %lld %016lx", (long long)size, seen(out, size));
}

static void one_round(void) {
  const int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  char path[4096];
  snprintf(path, sizeof path, "%s/data", folder);
  MPI_File file;
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file);
  fill(file);
  through_view(file, draw(2) ? MPI_INT : spaced);
  through_view(file, MPI_INT);
  in_order(file);
  show_whole(file);
  MPI_File_close(&file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Type_free(&spaced);
}

int main(int argc, char **argv) {
  MIRROR(0, in);
  MIRROR(1, out);
  return play(argc, argv, one_round);
}
