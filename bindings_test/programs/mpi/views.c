// Seeded random file views and ways of access. Each round shows the whole file, and what each rank reads back.
#include "script.h"

enum { most = 3 << 20 };
static int in[2 * most], out[2 * most];

// The ranks' views never overlap, and may leave gaps.
static MPI_Datatype draw_view(int *count) {
  MPI_Datatype shape, view;
  int large = draw(8) == 0, width = 1 + draw(draw(2) ? 3 : 900), gap = draw(2), rows = 1 + draw(large ? 1500000 / (width * world_size) : 9);
  int period = (width + gap) * world_size, places[] = {(width + gap) * world_rank, period + (width + gap) * (world_size - 1 - world_rank)};
  switch (draw(3)) {
  case 0: MPI_Type_create_subarray(2, (int[]){rows, period}, (int[]){rows, width}, (int[]){0, places[0]}, MPI_ORDER_C, MPI_INT, &view); break;
  case 1:
    MPI_Type_create_indexed_block(2, width, places, MPI_INT, &shape);
    MPI_Type_create_resized(shape, 0, 2 * period * sizeof(int), &view);
    MPI_Type_free(&shape);
    break;
  default:
    MPI_Type_create_darray(world_size, world_rank, 1, (int[]){rows * width * world_size}, (int[]){MPI_DISTRIBUTE_CYCLIC}, &width, &world_size,
                           MPI_ORDER_C, MPI_INT, &view);
  }
  MPI_Type_commit(&view);
  *count = rows * width;
  return view;
}

static void settle(MPI_File file) { MPI_File_sync(file), MPI_Barrier(MPI_COMM_WORLD), MPI_File_sync(file); }

static void through_view(MPI_File file, MPI_Datatype element) {
  int count, idle = draw(2 * world_size), skip = draw(3), got;
  MPI_Datatype view = draw_view(&count);
  MPI_File_set_view(file, 4 * draw(50), MPI_INT, view, "native", MPI_INFO_NULL);
  MPI_Type_free(&view);
  if (world_rank == idle && world_size > 1) count = 0;
  for (int i = 0; i < 2 * count; i++) in[i] = next_random(&data), out[i] = i;
  put(in, 2 * count * sizeof *in), put(out, 2 * count * sizeof *out);
  MPI_Request request;
  MPI_Status status;
  MPI_File_seek(file, skip, MPI_SEEK_SET);
  switch (draw(count > 50000 || idle < world_size ? 3 : 6)) {
  case 0: MPI_File_write_all(file, ON(in), count, element, &status); break;
  case 1: MPI_File_write_at_all(file, skip, ON(in), count, element, &status); break;
  case 2: MPI_File_write_all_begin(file, ON(in), count, element), MPI_File_write_all_end(file, ON(in), &status); break;
  case 3: MPI_File_write(file, ON(in), count, element, &status); break;
  case 4: MPI_File_write_at(file, skip, ON(in), count, element, &status); break;
  case 5: MPI_File_iwrite_at(file, skip, ON(in), count, element, &request), MPI_Wait(&request, &status); break;
  }
  settle(file);
  if (draw(2)) MPI_File_read_at_all(file, skip, ON(out), count, element, &status);
  else MPI_File_read_at(file, skip, ON(out), count, element, &status);
  MPI_Offset place;
  MPI_Get_count(&status, MPI_INT, &got);
  MPI_File_get_byte_offset(file, skip, &place);
  SHOW("read %d from byte %lld %016lx", count ? got : 0, (long long)place, seen(out, 2 * count * sizeof(int)));
}

static void in_order(MPI_File file) {
  MPI_Offset start, end;
  MPI_File_set_view(file, 4 * draw(50), MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  int count = next_random(&data) % (draw(2) ? 9 : 90000), alone = draw(world_size);
  for (int i = 0; i < count + 5; i++) in[i] = next_random(&data), out[i] = i;
  put(in, (count + 5) * sizeof *in), put(out, (count + 5) * sizeof *out);
  if (world_rank == alone) MPI_File_write_shared(file, ON(in), 5, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_get_position_shared(file, &start);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_write_ordered(file, ON(in), count, MPI_INT, MPI_STATUS_IGNORE);
  settle(file);
  MPI_File_get_position_shared(file, &end);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_seek_shared(file, start, MPI_SEEK_SET);
  MPI_File_read_ordered(file, ON(out), count, MPI_INT, MPI_STATUS_IGNORE);
  SHOW("ordered %lld to %lld %016lx", (long long)start, (long long)end, seen(out, (count + 5) * sizeof(int)));
}

static void one_round(void) {
  char path[4096];
  snprintf(path, sizeof path, "%s/data", folder);
  MPI_File file;
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  // MPI leaves the gaps of a new file undefined, so it starts with known bytes.
  const int filled = 4 * most;
  put(memset(in, 0x5a, filled), filled);
  if (world_rank == 0) MPI_File_write(file, ON(in), filled, MPI_BYTE, MPI_STATUS_IGNORE), MPI_File_write(file, ON(in), filled / 4, MPI_BYTE, MPI_STATUS_IGNORE);
  settle(file);
  through_view(file, draw(2) ? MPI_INT : spaced);
  through_view(file, MPI_INT);
  in_order(file);
  MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
  MPI_Offset size;
  MPI_File_get_size(file, &size);
  if (world_rank == 0) MPI_File_read(file, ON(out), size, MPI_BYTE, MPI_STATUS_IGNORE), SHOW("file %lld %016lx", (long long)size, seen(out, size));
  MPI_File_close(&file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Type_free(&spaced);
}

int main(int argc, char **argv) { return MIRROR(0, in), MIRROR(1, out), play(argc, argv, one_round); }
