// Checks that each kind of callback gets the handles, codes and statuses of the program's own ABI.
#include <mpi.h>

#include "../check.h"

static MPI_Datatype expected_type;
static MPI_Comm expected_comm;
static int expected_key, handled, deleted, freed;

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
  CHECK(*type == expected_type);
  for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

static void multiply(void *in, void *inout, int *count, MPI_Datatype *type) {
  CHECK(*type == expected_type);
  for (int i = 0; i < *count; i++) ((int *)inout)[i] *= ((int *)in)[i];
}

// A program may make its operations again at every step.
static void operations(void) {
  MPI_Datatype single;
  MPI_Type_contiguous(1, MPI_INT, &single);
  MPI_Type_commit(&single);
  for (int step = 0; step < 5000; step++) {
    MPI_Op sum, product;
    MPI_Op_create(add, 1, &sum);
    MPI_Op_create(multiply, 1, &product);
    int three = 3, value = 4;
    expected_type = step % 2 ? single : MPI_INT;
    MPI_Reduce_local(&three, &value, 1, expected_type, sum);
    MPI_Reduce_local(&three, &value, 1, expected_type, product);
    CHECK(value == 21);
    MPI_Op_free(&sum);
    MPI_Op_free(&product);
  }
  MPI_Type_free(&single);
}

static void handle(MPI_Comm *comm, int *code, ...) {
  int class;
  MPI_Error_class(*code, &class);
  CHECK(*comm == expected_comm && class == MPI_ERR_ROOT);
  handled++;
}

static void error_handlers(void) {
  MPI_Errhandler handler;
  MPI_Comm_dup(MPI_COMM_WORLD, &expected_comm);
  MPI_Comm_create_errhandler(handle, &handler);
  MPI_Comm_set_errhandler(expected_comm, handler);
  MPI_Errhandler_free(&handler);
  MPI_Bcast(&handled, 1, MPI_INT, 1000, expected_comm);
  MPI_Comm_call_errhandler(expected_comm, MPI_ERR_ROOT);
  CHECK(handled == 2 && handler == MPI_ERRHANDLER_NULL);
  MPI_Comm_free(&expected_comm);
}

static int copy(MPI_Comm comm, int key, void *extra_state, void *in, void *out, int *flag) {
  CHECK(comm == MPI_COMM_WORLD && key == expected_key && extra_state == &deleted);
  *(char **)out = (char *)in + 1;
  *flag = 1;
  return MPI_SUCCESS;
}

static int delete(MPI_Comm comm, int key, void *value, void *extra_state) {
  CHECK(comm == expected_comm && key == expected_key && value && extra_state == &deleted);
  deleted++;
  return MPI_SUCCESS;
}

static void attributes(void) {
  static char text[] = "ab";
  // The keys pass through every generation of a slot, some of which are MPICH's predefined keys.
  for (int turn = 0; turn < 130; turn++) {
    int plain, found;
    char *value;
    MPI_Comm twin;
    MPI_Comm_create_keyval(copy, delete, &expected_key, &deleted);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &plain, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, expected_key, text);
    MPI_Comm_set_attr(MPI_COMM_WORLD, plain, text);
    MPI_Comm_dup(MPI_COMM_WORLD, &twin);
    MPI_Comm_get_attr(twin, expected_key, &value, &found);
    CHECK(found && value == text + 1);
    MPI_Comm_get_attr(twin, plain, &value, &found);
    CHECK(found && value == text);
    expected_comm = twin;
    MPI_Comm_free(&twin);
    expected_comm = MPI_COMM_WORLD;
    MPI_Comm_delete_attr(MPI_COMM_WORLD, expected_key);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, plain);
    MPI_Comm_free_keyval(&expected_key);
    MPI_Comm_free_keyval(&plain);
    CHECK(deleted == 2 * (turn + 1) && plain == MPI_KEYVAL_INVALID);
  }
}

static int query(void *state, MPI_Status *status) {
  status->MPI_SOURCE = MPI_PROC_NULL;
  status->MPI_TAG = *(int *)state;
  MPI_Status_set_cancelled(status, 0);
  return MPI_Status_set_elements(status, MPI_INT, 3);
}

static int release(void *state) {
  freed = *(int *)state;
  return MPI_SUCCESS;
}

static int cancel(void *state, int complete) { return state && complete ? MPI_SUCCESS : MPI_ERR_OTHER; }

static void generalized_requests(void) {
  int state = 9, count;
  MPI_Request request;
  MPI_Status status;
  MPI_Grequest_start(query, release, cancel, &state, &request);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == 9 && count == 3 && freed == 9);
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  operations();
  error_handlers();
  attributes();
  generalized_requests();
  if (rank == 0) puts("correct");
  return MPI_Finalize();
}
