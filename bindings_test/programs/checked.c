// For memory checkers: a clean program that branches on all that it receives, and the same with mistakes.
#include <pthread.h>
#include <rankyoke.h>

#include "check.h"

#define WORLD RYK_COMM_WORLD

static int rank, size, next, previous;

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

// Sending what was never written is harmless, and must not taint the messages that follow it.
static void send_unwritten(int n) {
  int *unwritten = fresh(n * size);
  int *got = fresh(n * size);
  ryk_sendrecv(unwritten, n, RYK_INT, next, 0, got, n, RYK_INT, previous, 0, WORLD, RYK_STATUS_IGNORE);
  ryk_allreduce(unwritten, got, n, RYK_INT, RYK_BOR, WORLD);
  for (int root = 0; root < size; root++) ryk_bcast(unwritten, n, RYK_INT, root, WORLD);
  ryk_alltoall(unwritten, n, RYK_INT, got, n, RYK_INT, WORLD);
  free(got);
  free(unwritten);
}

static void messages(const int *ones, int n) {
  ryk_status status;
  ryk_request request;
  int *got = fresh(n);
  ryk_irecv(got, n, RYK_INT, RYK_ANY_SOURCE, 1, WORLD, &request);
  ryk_send(ones, n, RYK_INT, next, 1, WORLD);
  ryk_wait(&request, &status);
  expect(got, n, 1);
  int received;
  ryk_get_count(&status, RYK_INT, &received);
  CHECK(received == n && status.RYK_SOURCE == previous && status.RYK_TAG == 1);
}

static void collectives(const int *ones, int n) {
  int *sums = fresh(n);
  ryk_allreduce(ones, sums, n, RYK_INT, RYK_SUM, WORLD);
  expect(sums, n, size);
  int *gathered = fresh(n * size);
  ryk_allgather(ones, n, RYK_INT, gathered, n, RYK_INT, WORLD);
  expect(gathered, n * size, 1);
  int *exchanged = fresh(n * size);
  ryk_alltoall(ones, n, RYK_INT, exchanged, n, RYK_INT, WORLD);
  expect(exchanged, n * size, 1);

  ryk_op op;
  ryk_request request;
  int *prefixes = fresh(n);
  ryk_op_create(add, 1, &op);
  ryk_iscan(ones, prefixes, n, RYK_INT, op, WORLD, &request);
  ryk_wait(&request, RYK_STATUS_IGNORE);
  expect(prefixes, n, rank + 1);
  ryk_op_free(&op);
}

static void traffic(int n) {
  send_unwritten(n);
  int *ones = fresh(n * size);
  for (int i = 0; i < n * size; i++) ones[i] = 1;
  messages(ones, n);
  collectives(ones, n);
  free(ones);
}

static void *objects(void *path) {
  ryk_comm comm;
  ryk_comm_dup(WORLD, &comm);
  char *given = strdup("a name on the heap");
  char name[RYK_MAX_OBJECT_NAME];
  int length;
  ryk_comm_set_name(comm, given);
  ryk_comm_get_name(comm, name, &length);
  CHECK(strcmp(name, given) == 0);
  free(given);

  const double half = 0.5;
  double total;
  ryk_sum_exact(&half, 1, &total, comm);
  CHECK(total == half * size);

  ryk_file file;
  int *got = fresh(1);
  CHECK(ryk_file_open(comm, path, RYK_MODE_CREATE | RYK_MODE_RDWR, RYK_INFO_NULL, &file) == RYK_SUCCESS);
  ryk_file_write_at_all(file, rank * sizeof rank, &rank, 1, RYK_INT, RYK_STATUS_IGNORE);
  ryk_file_read_at_all(file, rank * sizeof rank, got, 1, RYK_INT, RYK_STATUS_IGNORE);
  expect(got, 1, rank);
  ryk_file_close(&file);
  ryk_comm_free(&comm);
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

static void use_everything(char *path) {
  for (int n = 1; n < 100000; n *= 6) traffic(n);
  // This many are reduced along a chain.
  traffic(70000);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, objects, path) == 0);
  CHECK(pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv) {
  int level;
  ryk_init_thread(&argc, &argv, RYK_THREAD_MULTIPLE, &level);
  ryk_bind(WORLD, NULL);
  ryk_comm_rank(WORLD, &rank);
  ryk_comm_size(WORLD, &size);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  SCENARIO("clean") {
    use_everything(argv[2]);
    churn();
    use_everything(argv[2]);
    puts("clean");
  }

  // One run may make several of these mistakes.
  const int nine[9] = {0};
  int *volatile eight = fresh(8);
  if (strstr(argv[1], "overrun")) eight[8] = 1;
  if (strstr(argv[1], "short-buffer")) {
    ryk_sendrecv(nine, 9, RYK_INT, rank, 0, eight, 9, RYK_INT, rank, 0, WORLD, RYK_STATUS_IGNORE);
  }
  if (strstr(argv[1], "leak")) eight = NULL;
  SCENARIO("crash") *(volatile int *)(uintptr_t)argc = 0;
  free(eight);
  return ryk_finalize();
}
