// The large-count forms of messages, types, packing and files. The second argument names a file that may be made.
#define _GNU_SOURCE
#include <limits.h>
#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../scenario.h"

static int rank, size, next, previous;
static MPI_Status status;

static MPI_Count count_of(MPI_Datatype type) {
  MPI_Count count;
  MPI_Get_count_c(&status, type, &count);
  return count;
}

typedef int blocking_send(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm);
typedef int started_send(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static void sends(void) {
  blocking_send *blocking[] = {MPI_Send_c, MPI_Ssend_c, MPI_Rsend_c, MPI_Bsend_c};
  started_send *started[] = {MPI_Isend_c, MPI_Issend_c, MPI_Irsend_c, MPI_Ibsend_c};
  started_send *persistent[] = {MPI_Send_init_c, MPI_Ssend_init_c, MPI_Rsend_init_c, MPI_Bsend_init_c};
  static char room[4096];
  MPI_Buffer_attach_c(room, sizeof room);
  for (int mode = 0; mode < 4; mode++) {
    int out[3] = {rank, mode, 7}, in[3][4];
    MPI_Request requests[5];
    MPI_Irecv_c(in[0], 4, MPI_INT, previous, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv_c(in[1], 4, MPI_INT, previous, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Recv_init_c(in[2], 4, MPI_INT, previous, 2, MPI_COMM_WORLD, &requests[2]);
    MPI_Start(&requests[2]);
    MPI_Barrier(MPI_COMM_WORLD);
    blocking[mode](out, 3, MPI_INT, next, 0, MPI_COMM_WORLD);
    started[mode](out, 3, MPI_INT, next, 1, MPI_COMM_WORLD, &requests[3]);
    persistent[mode](out, 3, MPI_INT, next, 2, MPI_COMM_WORLD, &requests[4]);
    MPI_Start(&requests[4]);
    for (int i = 0; i < 5; i++) {
      MPI_Wait(&requests[i], &status);
      if (i < 3) CHECK(count_of(MPI_INT) == 3 && in[i][0] == previous && in[i][1] == mode && in[i][2] == 7);
    }
    MPI_Request_free(&requests[2]);
    MPI_Request_free(&requests[4]);
  }
  void *detached;
  MPI_Count detached_size = -1;
  MPI_Buffer_detach_c(&detached, &detached_size);
  CHECK(detached == room && detached_size == sizeof room);
}

static void exchanges(void) {
  int value;
  MPI_Request sent, received;
  MPI_Message message;
  MPI_Sendrecv_c(&rank, 1, MPI_INT, next, 0, &value, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, &status);
  CHECK(value == previous);
  MPI_Sendrecv_replace_c(&value, 1, MPI_INT, previous, 0, next, 0, MPI_COMM_WORLD, &status);
  CHECK(value == rank);
  MPI_Isendrecv_c(&rank, 1, MPI_INT, next, 0, &value, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, &received);
  MPI_Wait(&received, &status);
  CHECK(value == previous);
  MPI_Isendrecv_replace_c(&value, 1, MPI_INT, previous, 0, next, 0, MPI_COMM_WORLD, &received);
  MPI_Wait(&received, &status);
  CHECK(value == rank);
  for (int way = 0; way < 3; way++) {
    value = -1;
    MPI_Isend(&rank, 1, MPI_INT, next, way, MPI_COMM_WORLD, &sent);
    if (way == 0) MPI_Recv_c(&value, 1, MPI_INT, previous, way, MPI_COMM_WORLD, &status);
    else MPI_Mprobe(previous, way, MPI_COMM_WORLD, &message, &status);
    if (way == 1) MPI_Mrecv_c(&value, 1, MPI_INT, &message, &status);
    if (way == 2) MPI_Imrecv_c(&value, 1, MPI_INT, &message, &received);
    MPI_Wait(&received, &status);
    MPI_Wait(&sent, &status);
    CHECK(value == previous);
  }
}

// Checks a type's size and bounds, and that its contents have these large counts. Then frees it.
static void expect(MPI_Datatype type, MPI_Count bytes, MPI_Count lower, MPI_Count extent, int n,
                   const MPI_Count *counts) {
  MPI_Count got_bytes, got_lower, got_extent, integers, addresses, large, types, got_counts[8];
  int combiner, got_integers[8];
  MPI_Aint no_addresses[1];
  MPI_Datatype got_types[2];
  MPI_Type_size_c(type, &got_bytes);
  MPI_Type_get_extent_c(type, &got_lower, &got_extent);
  CHECK(got_bytes == bytes && got_lower == lower && got_extent == extent);
  MPI_Type_get_envelope_c(type, &integers, &addresses, &large, &types, &combiner);
  CHECK(addresses == 0 && large == n && integers <= 8 && types <= 2);
  MPI_Type_get_contents_c(type, integers, 0, large, types, got_integers, no_addresses, got_counts, got_types);
  CHECK(memcmp(got_counts, counts, n * sizeof *counts) == 0 && got_types[0] == MPI_SHORT);
  MPI_Type_free(&type);
}

#define COUNTS(...) ((MPI_Count[]){__VA_ARGS__})
#define CONTENTS(...) COUNT(COUNTS(__VA_ARGS__)), COUNTS(__VA_ARGS__)

static void types(void) {
  const MPI_Count n = 3000000000;
  MPI_Datatype t;
  int small;
  MPI_Type_contiguous_c(n, MPI_SHORT, &t);
  MPI_Type_size(t, &small);
  CHECK(small == MPI_UNDEFINED);
  expect(t, 2 * n, 0, 2 * n, CONTENTS(n));
  MPI_Type_vector_c(n, 1, 2, MPI_SHORT, &t);
  expect(t, 2 * n, 0, 4 * n - 2, CONTENTS(n, 1, 2));
  MPI_Type_create_hvector_c(2, n, 4 * n, MPI_SHORT, &t);
  expect(t, 4 * n, 0, 6 * n, CONTENTS(2, n, 4 * n));
  MPI_Type_indexed_c(2, COUNTS(n, 1), COUNTS(1, 2 * n), MPI_SHORT, &t);
  expect(t, 2 * n + 2, 2, 4 * n, CONTENTS(2, n, 1, 1, 2 * n));
  MPI_Type_create_hindexed_c(2, COUNTS(n, 1), COUNTS(2, 4 * n), MPI_SHORT, &t);
  expect(t, 2 * n + 2, 2, 4 * n, CONTENTS(2, n, 1, 2, 4 * n));
  MPI_Type_create_indexed_block_c(2, n, COUNTS(0, 2 * n), MPI_SHORT, &t);
  expect(t, 4 * n, 0, 6 * n, CONTENTS(2, n, 0, 2 * n));
  MPI_Type_create_hindexed_block_c(2, n, COUNTS(0, 4 * n), MPI_SHORT, &t);
  expect(t, 4 * n, 0, 6 * n, CONTENTS(2, n, 0, 4 * n));
  MPI_Type_create_struct_c(2, COUNTS(n, 2), COUNTS(0, 4 * n), (MPI_Datatype[]){MPI_SHORT, MPI_CHAR}, &t);
  expect(t, 2 * n + 2, 0, 4 * n + 2, CONTENTS(2, n, 2, 0, 4 * n));
  MPI_Type_create_subarray_c(1, COUNTS(3 * n), COUNTS(n), COUNTS(2 * n), MPI_ORDER_C, MPI_SHORT, &t);
  MPI_Count lower, extent;
  MPI_Type_get_true_extent_c(t, &lower, &extent);
  CHECK(lower == 4 * n && extent == 2 * n);
  expect(t, 2 * n, 0, 6 * n, CONTENTS(3 * n, n, 2 * n));
  MPI_Type_create_darray_c(2, 1, 1, COUNTS(2 * n), (int[]){MPI_DISTRIBUTE_BLOCK}, (int[]){MPI_DISTRIBUTE_DFLT_DARG},
                           (int[]){2}, MPI_ORDER_C, MPI_SHORT, &t);
  expect(t, 2 * n, 0, 4 * n, CONTENTS(2 * n));
  MPI_Type_create_resized_c(MPI_SHORT, -n, 2 * n, &t);
  expect(t, 2, -n, 2 * n, CONTENTS(-n, 2 * n));
  MPI_Status_set_elements_x(&status, MPI_SHORT, n);
  MPI_Get_elements_c(&status, MPI_SHORT, &extent);
  MPI_Get_count(&status, MPI_SHORT, &small);
  CHECK(extent == n && small == MPI_UNDEFINED);
  MPI_Status_set_elements_x(&status, MPI_BYTE, 0x7654321ff1234567);
  MPI_Get_elements_c(&status, MPI_BYTE, &extent);
  CHECK(extent == 0x7654321ff1234567);
}

// The position starts beyond 32 bits, in a buffer that is otherwise never touched.
static void packing(void) {
  const MPI_Count start = 3000000000, room = start + 64;
  unsigned char *bytes = mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(bytes != MAP_FAILED);
  int out[2] = {0x01020304, -2}, in[4];
  MPI_Count position = start, needed;
  MPI_Pack_c(out, 2, MPI_INT, bytes, room, &position, MPI_COMM_WORLD);
  MPI_Pack_external_c("external32", out, 2, MPI_INT, bytes, room, &position);
  CHECK(position == start + 16 && memcmp(bytes + start + 8, "\1\2\3\4\377\377\377\376", 8) == 0);
  position = start;
  MPI_Unpack_c(bytes, room, &position, in, 2, MPI_INT, MPI_COMM_WORLD);
  MPI_Unpack_external_c("external32", bytes, room, &position, in + 2, 2, MPI_INT);
  CHECK(position == start + 16 && memcmp(in, out, 8) == 0 && memcmp(in + 2, out, 8) == 0);
  MPI_Pack_size_c(start, MPI_INT, MPI_COMM_WORLD, &needed);
  CHECK(needed == 4 * start);
  MPI_Pack_external_size_c("external32", start, MPI_DOUBLE, &needed);
  CHECK(needed == 8 * start);
  munmap(bytes, room);
}

// So many bytes are more than an int can count, and more than one system call moves.
static const MPI_Count beyond = (MPI_Count)INT_MAX + 4097;
enum { tile = 4 << 20 };

// A buffer of that length which takes little memory: all its tiles but the first and the last are the same memory.
static unsigned char *folded_buffer(void) {
  const int access = PROT_READ | PROT_WRITE;
  unsigned char *bytes = mmap(NULL, beyond, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  int memory = memfd_create("tile", 0);
  CHECK(bytes != MAP_FAILED && ftruncate(memory, tile) == 0);
  for (MPI_Count at = tile; at + tile < beyond; at += tile)
    CHECK(mmap(bytes + at, tile, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, memory, 0) != MAP_FAILED);
  close(memory);
  return bytes;
}

static const MPI_Count marked[] = {0, tile + 1, INT_MAX, (MPI_Count)INT_MAX + 1, (MPI_Count)INT_MAX + 4096};

static void mark(unsigned char *bytes) {
  for (int i = 0; i < COUNT(marked); i++) bytes[marked[i]] = i + 1;
}

static void check_marks(const unsigned char *bytes) {
  CHECK(count_of(MPI_BYTE) == beyond);
  for (int i = 0; i < COUNT(marked); i++) CHECK(bytes[marked[i]] == i + 1 && bytes[marked[i] ^ 2] == 0);
}

static void huge_message(void) {
  unsigned char *bytes = folded_buffer();
  if (rank == 0) {
    mark(bytes);
    MPI_Send_c(bytes, beyond, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  }
  if (rank == 1) {
    MPI_Probe(0, 0, MPI_COMM_WORLD, &status);
    CHECK(count_of(MPI_BYTE) == beyond);
    MPI_Recv_c(bytes, beyond, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
    check_marks(bytes);
  }
}

static void huge_file(const char *path) {
  unsigned char *bytes = folded_buffer();
  MPI_File file;
  MPI_Offset length;
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  if (rank == 0) mark(bytes);
  MPI_File_write_at_all_c(file, 5, bytes, rank == 0 ? beyond : 0, MPI_BYTE, &status);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_get_size(file, &length);
  CHECK(length == beyond + 5);
  if (rank == 1) {
    MPI_File_read_at_c(file, 5, bytes, beyond, MPI_BYTE, &status);
    check_marks(bytes);
  }
  MPI_File_close(&file);
}

// Every way of access moves one int. Each rank has a file of its own, so the pointers' values are known.
static void file_accesses(const char *prefix) {
  char path[4096];
  snprintf(path, sizeof path, "%s%d", prefix, rank);
  MPI_File f;
  MPI_Request r[5];
  MPI_Count extent;
  int out[14], in[14] = {0};
  for (int i = 0; i < COUNT(out); i++) out[i] = 100 + i;
  MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &f);
  MPI_File_get_type_extent_c(f, MPI_INT, &extent);
  CHECK(extent == sizeof(int));
#define EVERY_WAY(verb, v)                                            \
  MPI_File_set_view(f, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL); \
  MPI_File_##verb##_shared_c(f, &v[0], 1, MPI_INT, &status);          \
  MPI_File_##verb##_ordered_c(f, &v[1], 1, MPI_INT, &status);         \
  MPI_File_##verb##_ordered_begin_c(f, &v[2], 1, MPI_INT);            \
  MPI_File_##verb##_ordered_end(f, &v[2], &status);                   \
  MPI_File_i##verb##_shared_c(f, &v[3], 1, MPI_INT, &r[0]);           \
  MPI_File_seek(f, 4, MPI_SEEK_SET);                                  \
  MPI_File_##verb##_c(f, &v[4], 1, MPI_INT, &status);                 \
  MPI_File_##verb##_all_c(f, &v[5], 1, MPI_INT, &status);             \
  MPI_File_##verb##_all_begin_c(f, &v[6], 1, MPI_INT);                \
  MPI_File_##verb##_all_end(f, &v[6], &status);                       \
  MPI_File_##verb##_at_c(f, 9, &v[9], 1, MPI_INT, &status);           \
  MPI_File_##verb##_at_all_c(f, 10, &v[10], 1, MPI_INT, &status);     \
  MPI_File_##verb##_at_all_begin_c(f, 11, &v[11], 1, MPI_INT);        \
  MPI_File_##verb##_at_all_end(f, &v[11], &status);                   \
  MPI_File_i##verb##_c(f, &v[7], 1, MPI_INT, &r[1]);                  \
  MPI_File_i##verb##_all_c(f, &v[8], 1, MPI_INT, &r[2]);              \
  MPI_File_i##verb##_at_c(f, 12, &v[12], 1, MPI_INT, &r[3]);          \
  MPI_File_i##verb##_at_all_c(f, 13, &v[13], 1, MPI_INT, &r[4]);      \
  for (int i = 0; i < COUNT(r); i++) MPI_Wait(&r[i], &status)
  EVERY_WAY(write, out);
  MPI_File_read_at(f, 0, in, COUNT(in), MPI_INT, &status);
  CHECK(memcmp(in, out, sizeof in) == 0);
  memset(in, 0, sizeof in);
  EVERY_WAY(read, in);
  CHECK(memcmp(in, out, sizeof in) == 0);
  MPI_File_close(&f);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  SCENARIO("sends") sends();
  SCENARIO("exchanges") exchanges();
  SCENARIO("types") types();
  SCENARIO("packing") packing();
  SCENARIO("file-accesses") file_accesses(argv[2]);
  SCENARIO("huge-message") huge_message();
  SCENARIO("huge-file") huge_file(argv[2]);
  CHECK(scenarios_run > 0);
  return MPI_Finalize();
}
