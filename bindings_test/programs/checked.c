// For memory checkers: a clean program that branches on all that it receives, and the same with mistakes.
#include <pthread.h>
#include <rankyoke.h>

#include "check.h"

#define WORLD RYK_COMM_WORLD

static int rank, size;

static void add(void *in, void *inout, int *count, ryk_datatype *type) {
  int bytes;
  ryk_type_size(*type, &bytes);
  for (size_t i = 0; i < *count * bytes / sizeof(int); i++) ((int *)inout)[i] += ((int *)in)[i];
}

static int *fresh(int count) { return malloc(count * sizeof(int)); }

static void expect(int *got, int count, int wanted) {
  for (int i = 0; i < count; i++) CHECK(got[i] == wanted);
  free(got);
}

static void traffic(ryk_comm comm, int n) {
  int next = (rank + 1) % size, previous = (rank + size - 1) % size, *ones = fresh(n * size), *got = fresh(n * size), received;
  ryk_status status;
  ryk_request request;
  ryk_op op;
  // Sending what was never written is harmless, and must not taint the messages that follow it.
  ryk_sendrecv(ones, n, RYK_INT, next, 0, got, n, RYK_INT, previous, 0, comm, &status);
  ryk_allreduce(ones, got, n, RYK_INT, RYK_BOR, comm);
  for (int root = 0; root < size; root++) ryk_bcast(ones, n, RYK_INT, root, comm);
  ryk_alltoall(ones, n, RYK_INT, got, n, RYK_INT, comm);
  free(got);

  for (int i = 0; i < n * size; i++) ones[i] = 1;
  ryk_irecv(got = fresh(n), n, RYK_INT, RYK_ANY_SOURCE, 1, comm, &request);
  ryk_send(ones, n, RYK_INT, next, 1, comm);
  ryk_wait(&request, &status), expect(got, n, 1);
  ryk_get_count(&status, RYK_INT, &received);
  CHECK(received == n && status.RYK_SOURCE == previous && status.RYK_TAG == 1);
  ryk_allreduce(ones, got = fresh(n), n, RYK_INT, RYK_SUM, comm), expect(got, n, size);
  ryk_allgather(ones, n, RYK_INT, got = fresh(n * size), n, RYK_INT, comm), expect(got, n * size, 1);
  ryk_alltoall(ones, n, RYK_INT, got = fresh(n * size), n, RYK_INT, comm), expect(got, n * size, 1);
  ryk_op_create(add, 1, &op);
  ryk_iscan(ones, got = fresh(n), n, RYK_INT, op, comm, &request), ryk_wait(&request, &status), expect(got, n, rank + 1);
  ryk_op_free(&op);
  free(ones);
}

static void *objects(void *path) {
  char name[RYK_MAX_OBJECT_NAME], *given = strdup("a name on the heap");
  int length, *got = fresh(1);
  double half = 0.5, total;
  ryk_comm comm;
  ryk_file file;
  ryk_comm_dup(WORLD, &comm);
  ryk_comm_set_name(comm, given), ryk_comm_get_name(comm, name, &length);
  CHECK(strcmp(name, given) == 0);
  ryk_sum_exact(&half, 1, &total, comm);
  CHECK(total == half * size);
  CHECK(ryk_file_open(comm, path, RYK_MODE_CREATE | RYK_MODE_RDWR, RYK_INFO_NULL, &file) == RYK_SUCCESS);
  ryk_file_write_at_all(file, rank * sizeof rank, &rank, 1, RYK_INT, RYK_STATUS_IGNORE);
  ryk_file_read_at_all(file, rank * sizeof rank, got, 1, RYK_INT, RYK_STATUS_IGNORE), expect(got, 1, rank);
  ryk_file_close(&file), ryk_comm_free(&comm), free(given);
  return NULL;
}

// Makes enough garbage for Go to collect it, and to reuse old stacks as heap.
static void churn(void) {
  char value[RYK_MAX_INFO_VAL] = "";
  ryk_info info;
  memset(value, 'x', sizeof value - 1);
  ryk_info_create(&info);
  for (int i = 0; i < 20000; i++) ryk_info_set(info, "key", value);
  ryk_info_free(&info);
}

int main(int argc, char **argv) {
  int level;
  pthread_t thread;
  ryk_init_thread(&argc, &argv, RYK_THREAD_MULTIPLE, &level);
  ryk_bind(WORLD, NULL);
  ryk_comm_rank(WORLD, &rank);
  ryk_comm_size(WORLD, &size);
  SCENARIO("clean") for (int turn = 0; turn < 2; turn++) {
    for (int n = 1; n < 100000; n *= 6) traffic(WORLD, n);
    CHECK(pthread_create(&thread, NULL, objects, argv[2]) == 0 && pthread_join(thread, NULL) == 0);
    if (turn == 0) churn();
  }
  int sent[9] = {0}, *volatile eight = fresh(8);
  if (strstr(argv[1], "overrun")) eight[8] = 1;
  if (strstr(argv[1], "short-buffer")) ryk_sendrecv(sent, 9, RYK_INT, rank, 0, eight, 9, RYK_INT, rank, 0, WORLD, RYK_STATUS_IGNORE);
  if (strstr(argv[1], "leak")) eight = NULL;
  SCENARIO("crash") *(volatile int *)(uintptr_t)argc = 0;
  free(eight);
  return ryk_finalize();
}
