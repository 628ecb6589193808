// Scenarios of files whose right outcome is known. The second argument names a file that may be made.
#include <fcntl.h>
#include <mpi.h>
#include <stddef.h>
#include <unistd.h>

#include "../scenario.h"

static int rank, size;
static const char *path;
static MPI_Status status;

static MPI_File create(MPI_Comm comm) {
  MPI_File file;
  CHECK(MPI_File_open(comm, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) == MPI_SUCCESS);
  return file;
}

// Reads the file without MPI, and checks its length.
static void read_whole(void *into, size_t bytes) {
  FILE *stream = fopen(path, "r");
  CHECK(stream && fread(into, 1, bytes, stream) == bytes && fgetc(stream) == EOF);
  fclose(stream);
}

// Each rank writes every size-th word through a handle of its own, all at the same time.
static void many_handles(void) {
  enum { words = 50000, most_ranks = 4 };
  static int own[words], all[words * most_ranks];
  CHECK(size <= most_ranks);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, size * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  for (int i = 0; i < words; i++) own[i] = i * size + rank + 1;
  for (int round = 0; round < 20; round++) {
    MPI_File file = create(MPI_COMM_SELF);
    MPI_File_set_view(file, rank * sizeof(int), MPI_INT, spaced, "native", MPI_INFO_NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    if (round % 2) MPI_File_write_all(file, own, words, MPI_INT, &status);
    else MPI_File_write(file, own, words, MPI_INT, &status);
    MPI_File_close(&file);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
      read_whole(all, words * size * sizeof *all);
      for (int i = 0; i < words * size; i++) CHECK(all[i] == i + 1);
      unlink(path);
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Type_free(&spaced);
}

// The program puts a file of its own in the place of the library's descriptor.
static void reused_descriptor(void) {
  MPI_File file = create(MPI_COMM_SELF);
  int number = 3;
  for (;; number++) {
    char link[64], target[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", number);
    CHECK(number < 1024);
    if (readlink(link, target, sizeof target - 1) > 0 && strcmp(target, path) == 0) break;
  }
  FILE *own = tmpfile();
  CHECK(dup2(fileno(own), number) == number);
  CHECK(MPI_File_write_at(file, 0, "lost", 4, MPI_CHAR, &status) == MPI_ERR_IO);
  CHECK(MPI_File_close(&file) == MPI_ERR_IO);
  CHECK(lseek(number, 0, SEEK_END) == 0);
}

// In external32 a record has no padding, a long has 4 bytes, and the most significant byte comes first.
static void external32(void) {
  struct record {
    short id;
    long turns;
    double mass;
  } out[2] = {{.id = rank, .turns = -2, .mass = 1.5}, {.id = 0x0102, .turns = 3, .mass = -2}}, in[2] = {0};
  MPI_Aint places[] = {offsetof(struct record, id), offsetof(struct record, turns), offsetof(struct record, mass)};
  MPI_Datatype record;
  MPI_Type_create_struct(3, (int[]){1, 1, 1}, places, (MPI_Datatype[]){MPI_SHORT, MPI_LONG, MPI_DOUBLE}, &record);
  MPI_Type_commit(&record);
  unsigned char wanted[] = "\0\0\377\377\377\376\77\370\0\0\0\0\0\0\1\2\0\0\0\3\300\0\0\0\0\0\0";
  unsigned char packed[sizeof wanted], written[4 * sizeof wanted];
  wanted[1] = rank;
  MPI_Aint position = 0, extent;
  MPI_Pack_external("external32", out, 2, record, packed, sizeof packed, &position);
  CHECK(position == sizeof wanted && memcmp(packed, wanted, sizeof wanted) == 0);

  int count;
  MPI_File file = create(MPI_COMM_WORLD);
  MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL);
  MPI_File_get_type_extent(file, MPI_LONG, &extent);
  CHECK(extent == 4);
  CHECK(MPI_File_write_ordered(file, out, 2, record, &status) == MPI_SUCCESS);
  CHECK(MPI_File_read_at_all(file, rank * sizeof wanted, in, 2, record, &status) == MPI_SUCCESS);
  MPI_Get_count(&status, record, &count);
  CHECK(count == 2);
  for (int i = 0; i < 2; i++) CHECK(in[i].id == out[i].id && in[i].turns == out[i].turns && in[i].mass == out[i].mass);
  CHECK(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "ebcdic", MPI_INFO_NULL) == MPI_ERR_UNSUPPORTED_DATAREP);
  MPI_File_close(&file);
  CHECK(size <= 4);
  read_whole(written, size * sizeof wanted);
  CHECK(memcmp(written + rank * sizeof wanted, wanted, sizeof wanted) == 0);
  MPI_Type_free(&record);
}

// The last rank has nothing to write, and wrongly leaves the call out.
static void skipped_write(void) {
  MPI_File file = create(MPI_COMM_WORLD);
  if (rank < size - 1) MPI_File_write_at_all(file, 4 * rank, &rank, 1, MPI_INT, &status);
  MPI_File_close(&file);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  CHECK(argc == 3);
  path = argv[2];
  SCENARIO("many-handles") many_handles();
  SCENARIO("reused-descriptor") reused_descriptor();
  SCENARIO("external32") external32();
  SCENARIO("skipped-write") skipped_write();
  CHECK(scenarios_run == 1);
  return MPI_Finalize();
}
