// Mistakes, each made by every rank unless it takes two to make. With a second argument, errors are returned.
#include <rankyoke.h>
#include <sys/mman.h>

#include "check.h"

#define WORLD RYK_COMM_WORLD

int main(int argc, char **argv) {
  int rank, size, length;
  int code = RYK_SUCCESS;
  const int counts[] = {1, -4, 1};
  const int displs[] = {0, 1, 2};
  static double x[1 << 16], y[1 << 16];
  ryk_comm comm = WORLD;
  ryk_request requests[2];
  ryk_status statuses[2];
  char text[RYK_MAX_ERROR_STRING];
  void *unmapped = mmap(NULL, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  SCENARIO("before-init") ryk_barrier(WORLD);
  SCENARIO("query-before-init") ryk_comm_rank(WORLD, &rank);
  ryk_init(&argc, &argv);
  ryk_comm_rank(WORLD, &rank);
  ryk_comm_size(WORLD, &size);
  int next = (rank + 1) % size;
  if (argc > 2) ryk_comm_set_errhandler(WORLD, RYK_ERRORS_RETURN);
  printf("rank %d was here\n", rank);
  ryk_barrier(WORLD);

  SCENARIO("init-twice") code = ryk_init(NULL, NULL);
  SCENARIO("dest") code = ryk_send(x, 1, RYK_DOUBLE, 7, 0, WORLD);
  SCENARIO("wild-dest") code = ryk_isend(x, 1, RYK_DOUBLE, RYK_ANY_SOURCE, 0, WORLD, requests);
  SCENARIO("source") code = ryk_recv(x, 1, RYK_DOUBLE, -9, 0, WORLD, RYK_STATUS_IGNORE);
  SCENARIO("tag") code = ryk_send(x, 1, RYK_DOUBLE, 0, -5, WORLD);
  SCENARIO("root") code = ryk_bcast(x, 1, RYK_DOUBLE, size, WORLD);
  SCENARIO("count") code = ryk_allreduce(x, y, -3, RYK_DOUBLE, RYK_SUM, WORLD);
  SCENARIO("counts") code = ryk_allgatherv(x, 1, RYK_DOUBLE, y, counts, displs, RYK_DOUBLE, WORLD);
  SCENARIO("null-counts") code = ryk_reduce_scatter(x, y, NULL, RYK_DOUBLE, RYK_SUM, WORLD);
  SCENARIO("whole-count") code = ryk_allgather(x, 1, RYK_DOUBLE, y, size, RYK_DOUBLE, WORLD);
  SCENARIO("type") code = ryk_allreduce(x, y, 1, (ryk_datatype)RYK_SUM, (ryk_op)RYK_DOUBLE, WORLD);
  SCENARIO("op") code = ryk_allreduce(x, y, 1, RYK_DOUBLE, RYK_BXOR, WORLD);
  SCENARIO("null-op") code = ryk_scan(x, y, 1, RYK_DOUBLE, NULL, WORLD);
  SCENARIO("null-comm") code = ryk_barrier(RYK_COMM_NULL);
  SCENARIO("wild-comm") code = ryk_comm_size((ryk_comm)x, &length);
  SCENARIO("zero-comm") code = ryk_comm_size(NULL, &length);
  SCENARIO("freed-comm") {
    ryk_comm_dup(WORLD, &comm);
    ryk_comm stale = comm;
    ryk_comm_free(&comm);
    ryk_comm_dup(WORLD, &comm);
    code = ryk_comm_rank(stale, &length);
  }
  SCENARIO("free-world") code = ryk_comm_free(&comm);
  SCENARIO("color") code = ryk_comm_split(WORLD, -2, 0, &comm);
  SCENARIO("request") {
    ryk_isend(x, 1, RYK_DOUBLE, RYK_PROC_NULL, 0, WORLD, requests);
    requests[1] = requests[0];
    ryk_wait(requests, RYK_STATUS_IGNORE);
    code = ryk_waitall(2, requests, statuses);
  }
  SCENARIO("null-buffer") code = ryk_send(NULL, 2, RYK_DOUBLE, 0, 0, WORLD);
  SCENARIO("null-output") code = ryk_comm_rank(WORLD, NULL);
  SCENARIO("in-place") code = ryk_bcast(RYK_IN_PLACE, 1, RYK_DOUBLE, 0, WORLD);
  SCENARIO("truncated") code = ryk_sendrecv(x, 5, RYK_DOUBLE, rank, 4, y, 2, RYK_DOUBLE, rank, 4, WORLD, statuses);
  SCENARIO("truncated-large") {
    x[9] = x[10] = 1;
    code = ryk_sendrecv(x, COUNT(x), RYK_DOUBLE, next, 4, y, 10, RYK_DOUBLE, RYK_ANY_SOURCE, 4, WORLD, statuses);
    CHECK(y[9] == 1 && y[10] == 0);
  }
  SCENARIO("truncated-in-waitall") {
    ryk_isend(x, 5, RYK_DOUBLE, rank, 4, WORLD, requests);
    ryk_irecv(y, 2, RYK_DOUBLE, rank, 4, WORLD, requests + 1);
    statuses[0].RYK_ERROR = -1;
    code = ryk_waitall(2, requests, statuses);
    CHECK(statuses[0].RYK_ERROR == RYK_SUCCESS && statuses[1].RYK_ERROR == RYK_ERR_TRUNCATE);
  }
  SCENARIO("option") code = ryk_set_option("RYK_SURPLUSS", "host");
  SCENARIO("option-value") code = ryk_set_option("memory", "6");
  SCENARIO("no-gpu") code = ryk_acc_init(ryk_acc_device_nvidia);
  SCENARIO("device-type") code = ryk_acc_set_device_num(5, (ryk_acc_device_t)77);
  SCENARIO("device-free") code = ryk_acc_free(x);
  SCENARIO("unmapped") ryk_allreduce(unmapped, y, 1000, RYK_DOUBLE, RYK_SUM, WORLD);
  SCENARIO("unmapped-large") {
    ryk_sendrecv(unmapped, COUNT(y), RYK_DOUBLE, next, 0, y, COUNT(y), RYK_DOUBLE, RYK_ANY_SOURCE, 0, WORLD, statuses);
  }
  SCENARIO("unmapped-extended") ryk_allreduce((void *)x, unmapped, 2, RYK_LONG_DOUBLE, RYK_SUM, WORLD);
  SCENARIO("value-as-output") ryk_comm_dup(WORLD, (ryk_comm *)8);
  SCENARIO("abort") if (rank == 1) ryk_abort(WORLD, 42);

  ryk_error_string(code, text, &length);
  CHECK(length == (int)strlen(text));
  if (rank == 0 && argc > 2) printf("code %d: %s\n", code, text);
  ryk_finalize();
  SCENARIO("after-finalize") ryk_send(x, 1, RYK_DOUBLE, 0, 0, WORLD);
  SCENARIO("query-after-finalize") ryk_comm_size(WORLD, &size);
  return 0;
}
