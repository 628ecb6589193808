// Scenarios whose right outcome is known: cancelling, attributes, info, handlers, topologies and failing files.
#include <fenv.h>
#include <mpi.h>
#include <stddef.h>

#include "../scenario.h"

static int rank, size, deleted, handled;
static MPI_Status status;

static int cancelled(MPI_Request *request) {
  int flag;
  MPI_Cancel(request);
  MPI_Wait(request, &status);
  MPI_Test_cancelled(&status, &flag);
  return flag;
}

static void cancel(void) {
  int value = 7, flag;
  MPI_Request request;
  MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &request);
  CHECK(cancelled(&request) && value == 7);
  MPI_Irecv(&value, 1, MPI_INT, rank, 2, MPI_COMM_WORLD, &request);
  MPI_Ssend(&size, 1, MPI_INT, rank, 2, MPI_COMM_WORLD);
  CHECK(!cancelled(&request) && value == size);
  MPI_Issend(&size, 1, MPI_INT, rank, 3, MPI_COMM_WORLD, &request);
  MPI_Test(&request, &flag, &status);
  CHECK(!flag);
  MPI_Recv(&value, 1, MPI_INT, rank, 3, MPI_COMM_WORLD, &status);
  MPI_Wait(&request, &status);
}

static void cancel_send(void) {
  int flag;
  MPI_Request request;
  MPI_Issend(&size, 1, MPI_INT, (rank + 1) % size, 3, MPI_COMM_WORLD, &request);
  CHECK(cancelled(&request));
  // A large send can be cancelled too, even once its pair of ranks has settled into an exchange.
  static char out[50000], in[sizeof out];
  int partner = (rank ^ 1) < size ? rank ^ 1 : rank;
  for (int i = 0; i < 30; i++) {
    MPI_Sendrecv(out, sizeof out, MPI_CHAR, partner, 4, in, sizeof in, MPI_CHAR, partner, 4, MPI_COMM_WORLD, &status);
    memset(out, i + 1, sizeof out);
  }
  MPI_Isend(out, sizeof out, MPI_CHAR, partner, 5, MPI_COMM_WORLD, &request);
  CHECK(cancelled(&request));
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &flag, &status);
  CHECK(!flag);
}

static int copy_next(MPI_Comm comm, int key, void *extra, void *in, void *out, int *flag) {
  (void)comm, (void)key;
  *(char **)out = (char *)in + 1;
  *flag = 1;
  return extra == &deleted ? MPI_SUCCESS : MPI_ERR_OTHER;
}

// A library's clean-up may communicate, even at finalize.
static int count_deletion(MPI_Comm comm, int key, void *value, void *extra) {
  (void)key, (void)value;
  ++*(int *)extra;
  return MPI_Barrier(comm);
}

static void attributes(void) {
  int key, flag, length;
  int *bound;
  char *value;
  char name[MPI_MAX_OBJECT_NAME];
  char text[] = "ab";
  MPI_Comm twin;
  MPI_Comm_create_keyval(copy_next, count_deletion, &key, &deleted);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, text);
  MPI_Comm_dup(MPI_COMM_SELF, &twin);
  MPI_Attr_get(twin, key, &value, &flag);
  CHECK(flag && value == text + 1);
  MPI_Comm_free_keyval(&key);
  MPI_Comm_set_name(twin, "twin");
  MPI_Comm_get_name(twin, name, &length);
  MPI_Comm_free(&twin);
  CHECK(deleted == 1 && key == MPI_KEYVAL_INVALID && length == 4 && !strcmp(name, "twin"));
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &flag);
  CHECK(flag && *bound >= 32767);
  MPI_Sendrecv_replace(&flag, 1, MPI_INT, rank, *bound, rank, *bound, MPI_COMM_WORLD, &status);

  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, " stripes ", "four");
  MPI_Info_get(info, "stripes", 2, name, &flag);
  CHECK(flag && !strcmp(name, "fo"));
  MPI_Info_free(&info);
  MPI_Finalize();
  CHECK(deleted == 2);
  exit(0);
}

static void note_error(MPI_Comm *comm, int *code, ...) { handled = *comm == MPI_COMM_WORLD ? *code : -1; }

static void rounding_of_caller(void *in, void *inout, int *count, MPI_Datatype *type) {
  (void)in, (void)count, (void)type;
  volatile double one = 1, tiny = 1e-30;
  *(int *)inout = one + tiny > one;
}

static void callbacks(void) {
  MPI_Errhandler handler;
  int class, code, length;
  char text[MPI_MAX_ERROR_STRING];
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  CHECK(MPI_Send(&rank, 1, MPI_INT, size, 0, MPI_COMM_WORLD) == MPI_ERR_RANK && handled == MPI_ERR_RANK);
  MPI_Add_error_class(&class);
  MPI_Add_error_code(class, &code);
  MPI_Add_error_string(code, "out of tea");
  MPI_Comm_call_errhandler(MPI_COMM_WORLD, code);
  MPI_Error_string(handled, text, &length);
  MPI_Error_class(handled, &code);
  CHECK(code == class && !strcmp(text, "out of tea"));

  MPI_Op op;
  MPI_Op_create(rounding_of_caller, 1, &op);
  fesetround(FE_UPWARD);
  MPI_Reduce_local(&rank, &code, 1, MPI_INT, op);
  CHECK(code == 1);
}

static void old_types(void) {
  struct particle {
    double mass;
    int id;
  };
  struct particle sent = {.mass = 1.5, .id = rank};
  struct particle got = {.id = -1};
  MPI_Datatype types[] = {MPI_DOUBLE, MPI_INT, MPI_UB};
  MPI_Aint places[] = {0, 0, 40};
  MPI_Aint extent;
  MPI_Datatype absolute, padded;
  MPI_Address(&sent.mass, &places[0]);
  MPI_Address(&sent.id, &places[1]);
  MPI_Type_struct(2, (int[]){1, 1}, places, types, &absolute);
  MPI_Type_commit(&absolute);
  MPI_Sendrecv(MPI_BOTTOM, 1, absolute, rank, 0, &got, 1, MPI_DOUBLE_INT, rank, 0, MPI_COMM_WORLD, &status);
  int basics;
  MPI_Get_elements(&status, absolute, &basics);
  places[0] = 0;
  places[1] = offsetof(struct particle, id);
  MPI_Type_struct(3, (int[]){1, 1, 1}, places, types, &padded);
  MPI_Type_extent(padded, &extent);
  CHECK(got.mass == 1.5 && got.id == rank && basics == 2 && extent == 40);
}

// The block that goes down must arrive as the one from above, even where both neighbours are one rank.
static void topologies(void) {
  MPI_Comm ring, graph;
  int sent[] = {2 * rank, 2 * rank + 1};
  int got[2], weights[2];
  int below, above, in, out, weighted;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 1, &ring);
  MPI_Cart_shift(ring, 0, 1, &below, &above);
  MPI_Neighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, ring);
  CHECK(got[0] == 2 * below + 1 && got[1] == 2 * above);
  MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &above, (int[]){1}, &rank, &rank, MPI_INFO_NULL, 0, &graph);
  MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted);
  MPI_Dist_graph_neighbors(graph, 1, &got[0], &weights[0], 1, &got[1], &weights[1]);
  CHECK(in == 1 && out == 1 && weighted);
  CHECK(got[0] == above && got[1] == below && weights[0] == rank && weights[1] == below);
}

static void failing_files(void) {
  MPI_File file;
  MPI_Request request;
  int code = MPI_File_open(MPI_COMM_WORLD, "/no/such/folder", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  CHECK(code == MPI_ERR_NO_SUCH_FILE && file == MPI_FILE_NULL);
  MPI_File_open(MPI_COMM_WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  int last = rank == size - 1;
  CHECK(MPI_File_write_ordered(file, &rank, last, MPI_INT, &status) == MPI_ERR_NO_SPACE);
  CHECK(MPI_File_write_all(file, &rank, last ? -1 : 0, MPI_INT, &status) == MPI_ERR_COUNT);
  MPI_File_iwrite_all(file, &rank, last, MPI_INT, &request);
  CHECK(MPI_Wait(&request, &status) == MPI_ERR_NO_SPACE);
  MPI_File_close(&file);
  MPI_File_open(MPI_COMM_WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  if (last) MPI_File_write(file, &rank, 1, MPI_INT, &status);
  CHECK(MPI_File_close(&file) == MPI_ERR_NO_SPACE);
}

static long writes_so_far(void) {
  long calls = -1;
  FILE *io = fopen("/proc/self/io", "r");
  CHECK(io && fscanf(io, "rchar: %*d wchar: %*d syscr: %*d syscw: %ld", &calls) == 1);
  fclose(io);
  return calls;
}

static void small_pieces(const char *path) {
  static int values[1 << 18];
  MPI_File file;
  MPI_Datatype column;
  MPI_Type_vector(COUNT(values), 1, size + 1, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, rank * sizeof(int), MPI_INT, column, "native", MPI_INFO_NULL);
  long before = writes_so_far();
  CHECK(MPI_File_write_all(file, values, COUNT(values), MPI_INT, &status) == MPI_SUCCESS);
  CHECK(writes_so_far() - before < 20);
  MPI_File_close(&file);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Datatype uncommitted;
  MPI_Type_contiguous(2, MPI_INT, &uncommitted);
  SCENARIO("cancel") cancel();
  SCENARIO("cancel-send") cancel_send();
  SCENARIO("attributes") attributes();
  SCENARIO("callbacks") callbacks();
  SCENARIO("old-types") old_types();
  SCENARIO("topologies") topologies();
  SCENARIO("failing-files") failing_files();
  SCENARIO("small-pieces") small_pieces(argv[2]);
  SCENARIO("uncommitted") MPI_Bcast(&status, 1, uncommitted, 0, MPI_COMM_WORLD);
  SCENARIO("no-buffer") MPI_Bsend(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  SCENARIO("no-topology") MPI_Cart_shift(MPI_COMM_WORLD, 0, 1, &rank, &size);
  SCENARIO("unset-dims") MPI_Dims_create(6, 2, (int[]){4, 0});
  SCENARIO("subarray") {
    MPI_Type_create_subarray(1, &size, &size, (int[]){1}, MPI_ORDER_FORTRAN, MPI_INT, &uncommitted);
  }
  SCENARIO("huge-type") MPI_Type_create_hvector(1 << 30, 1, 1L << 50, MPI_INT, &uncommitted);
  SCENARIO("mask") dprintf(1, "%s\n", getenv("CUDA_VISIBLE_DEVICES") ? getenv("CUDA_VISIBLE_DEVICES") : "unset");
  SCENARIO("no-finalize") return 0;
  CHECK(scenarios_run == 1);
  return MPI_Finalize();
}
