// Plain messages on the site engine, which the C front passes on by itself, mixed with the calls that it leaves to Go.
// Each rank sends to itself. The program stands in for the MPI's PMPI_Isend, to see from where that is called.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <rankyoke.h>
#include <stdbool.h>

#include "gpu_memory.h"
#include "scenario.h"

#define WORLD RYK_COMM_WORLD

enum { many = 700 };

static int rank, out[many], in[many];
static void *caller_of_main;
static bool came_straight;

// The unwinder cannot pass through Go's frames, so it reaches main's caller only if there are none.
int PMPI_Isend(intptr_t buf, intptr_t count, intptr_t type, intptr_t dest, intptr_t tag, intptr_t comm, intptr_t made) {
  void *frames[16];
  int depth = backtrace(frames, COUNT(frames));
  came_straight = false;
  for (int i = 0; i < depth; i++) {
    if (frames[i] == caller_of_main) came_straight = true;
  }
  __typeof__(PMPI_Isend) *real = dlsym(RTLD_NEXT, "PMPI_Isend");
  return real(buf, count, type, dest, tag, comm, made);
}

static void check_status(const ryk_status *status, int source, int tag, int ints) {
  int count, cancelled;
  ryk_get_count(status, RYK_INT, &count);
  ryk_test_cancelled(status, &cancelled);
  CHECK(status->RYK_SOURCE == source && status->RYK_TAG == tag && count == ints && !cancelled);
}

static void exchange(ryk_datatype type) {
  ryk_request requests[4] = {RYK_REQUEST_NULL};
  ryk_status statuses[4];
  memset(statuses, 0xff, sizeof statuses);
  in[2] = 0;
  ryk_irecv(in, 9, RYK_INT, RYK_ANY_SOURCE, RYK_ANY_TAG, WORLD, &requests[1]);
  ryk_irecv(in, 9, RYK_INT, RYK_PROC_NULL, 0, WORLD, &requests[2]);
  ryk_isend(out, 3, type, rank, 5, WORLD, &requests[3]);
  ryk_waitall(4, requests, statuses);
  check_status(&statuses[0], RYK_ANY_SOURCE, RYK_ANY_TAG, 0);
  check_status(&statuses[1], rank, 5, 3);
  check_status(&statuses[2], RYK_PROC_NULL, RYK_ANY_TAG, 0);
  CHECK(in[2] == out[2] && requests[1] == RYK_REQUEST_NULL && requests[3] == RYK_REQUEST_NULL);
}

static void ways(void) {
  ryk_datatype derived;
  ryk_type_contiguous(1, RYK_INT, &derived);
  ryk_type_commit(&derived);
  exchange(derived);
  CHECK(!came_straight);
  // A handle's generation comes round after 127 uses.
  for (int turn = 0; turn < 300; turn++) {
    exchange(RYK_INT);
    CHECK(came_straight);
  }
  ryk_type_free(&derived);

  ryk_status status;
  ryk_sendrecv(out, 2, RYK_INT, rank, 6, in, 9, RYK_INT, rank, RYK_ANY_TAG, WORLD, &status);
  CHECK(came_straight);
  check_status(&status, rank, 6, 2);
}

// Once CUDA is loaded, only the messages that lie in its memory go through Go.
static void with_cuda(void) {
  start_gpu();
  int *device = gpu_sequence(3, 7);
  // The first calls notice the driver.
  exchange(RYK_INT);
  for (int turn = 0; turn < 3; turn++) {
    exchange(RYK_INT);
    CHECK(came_straight);
    in[2] = 0;
    ryk_sendrecv(device, 3, RYK_INT, rank, 0, in, 3, RYK_INT, rank, 0, WORLD, RYK_STATUS_IGNORE);
    CHECK(!came_straight && in[2] == 9);
    ryk_sendrecv(out + turn, 3, RYK_INT, rank, 0, device, 3, RYK_INT, rank, 0, WORLD, RYK_STATUS_IGNORE);
    expect_sequence(device, 3, out[turn], 1);
    to_gpu(device, out + 6, 3 * sizeof *out);
  }
}

// Gives the number of questions to the fake driver in a message and a collective, made twice.
static long queries_about(int *buffer) {
  const _Atomic long *queries = driver_entry("pointer_queries");
  long before = *queries;
  for (int turn = 0; turn < 2; turn++) {
    *buffer = 1;
    ryk_sendrecv(buffer, 1, RYK_INT, rank, 0, buffer + 1, 1, RYK_INT, rank, 0, WORLD, RYK_STATUS_IGNORE);
    ryk_allreduce(buffer + 1, buffer, 1, RYK_INT, RYK_SUM, WORLD);
    CHECK(*buffer == 2);
  }
  return *queries - before;
}

static void asks_only_about_mappings(void) {
  int automatic[2];
  int *small_block = malloc(sizeof automatic);
  int *large_block = malloc(64 << 20);
  CHECK(queries_about(large_block) > 0 && came_straight);
  CHECK(queries_about(in) == 0);
  CHECK(queries_about(automatic) == 0);
  CHECK(queries_about(small_block) == 0);
  free(large_block);
  free(small_block);
}

// More requests than the front can hold are completed in every way, through copies of their handles.
static void mixed(void) {
  static ryk_request receives[many], sends[many];
  for (int round = 0; round < 4; round++) {
    ryk_comm comm;
    ryk_comm_dup(WORLD, &comm);
    memset(in, 0, sizeof in);
    int count = round == 2 ? many : 20;
    for (int i = 0; i < count; i++) {
      ryk_irecv(&in[i], 1, RYK_INT, rank, i, comm, &receives[i]);
      ryk_isend(&out[i], 1, RYK_INT, rank, i, comm, &sends[i]);
    }
    if (round % 2) ryk_comm_free(&comm);
    for (int i = 0; i < count; i++) {
      ryk_request copy = receives[i];
      ryk_status status;
      int done = 0, index;
      while (i % 3 == 0 && !done) ryk_test(&copy, &done, &status);
      if (i % 3 == 1) ryk_wait(&copy, &status);
      if (i % 3 == 2) ryk_waitany(1, &copy, &index, &status);
      check_status(&status, rank, i, 1);
      CHECK(in[i] == out[i] && copy == RYK_REQUEST_NULL);
    }
    ryk_waitall(count, sends, RYK_STATUSES_IGNORE);
    if (round % 2 == 0) ryk_comm_free(&comm);
  }

  ryk_request request;
  ryk_status status;
  int cancelled;
  ryk_irecv(in, 1, RYK_INT, rank, 0, WORLD, &request);
  ryk_cancel(&request);
  ryk_wait(&request, &status);
  ryk_test_cancelled(&status, &cancelled);
  CHECK(cancelled);
}

// These go to the other rank, because Open MPI does not notice that a message to oneself is too long.
static void failures(void) {
  ryk_request requests[3];
  ryk_status statuses[3];
  int other = 1 - rank;
  ryk_comm_set_errhandler(WORLD, RYK_ERRORS_RETURN);
  ryk_comm_set_errhandler(RYK_COMM_SELF, RYK_ERRORS_RETURN);
  exchange(RYK_INT);
  ryk_barrier(WORLD);
  CHECK(ryk_sendrecv(out, 2, RYK_INT, other, 1, in, 1, RYK_INT, other, 1, WORLD, statuses) == RYK_ERR_TRUNCATE);
  CHECK(ryk_send(out, 2, RYK_INT, other, 2, WORLD) == RYK_SUCCESS);
  CHECK(ryk_recv(in, 1, RYK_INT, other, 2, WORLD, statuses) == RYK_ERR_TRUNCATE);
  CHECK(statuses[0].RYK_SOURCE == other && statuses[0].RYK_TAG == 2);

  for (int i = 0; i < 3; i++) ryk_irecv(&in[2 * i], i == 1 ? 1 : 2, RYK_INT, other, i, WORLD, &requests[i]);
  for (int i = 0; i < 3; i++) ryk_send(out, 2, RYK_INT, other, i, WORLD);
  CHECK(ryk_waitall(3, requests, statuses) == RYK_ERR_IN_STATUS);
  CHECK(statuses[0].RYK_ERROR == RYK_SUCCESS && statuses[1].RYK_ERROR == RYK_ERR_TRUNCATE);
  check_status(&statuses[0], other, 0, 2);
  check_status(&statuses[2], other, 2, 2);

  ryk_isend(out, 1, RYK_INT, RYK_PROC_NULL, 0, WORLD, &requests[0]);
  requests[1] = requests[0];
  CHECK(ryk_wait(&requests[0], RYK_STATUS_IGNORE) == RYK_SUCCESS);
  CHECK(ryk_wait(&requests[1], RYK_STATUS_IGNORE) == RYK_ERR_REQUEST);
  CHECK(ryk_send(out, 1, RYK_INT, 2, 0, WORLD) == RYK_ERR_RANK);
  CHECK(ryk_send(out, 1, RYK_INT, other, RYK_ANY_TAG, WORLD) == RYK_ERR_TAG);
  CHECK(ryk_send(out, -1, RYK_INT, other, 0, WORLD) == RYK_ERR_COUNT);
}

static void forgotten(void) {
  ryk_request request;
  exchange(RYK_INT);
  ryk_barrier(WORLD);
  ryk_isend(out, 1, RYK_INT, rank, 8, WORLD, &request);
  ryk_recv(in, 1, RYK_INT, rank, 8, WORLD, RYK_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  caller_of_main = __builtin_return_address(0);
  for (int i = 0; i < many; i++) out[i] = i + 1;
  ryk_init(&argc, &argv);
  ryk_comm_rank(WORLD, &rank);
  SCENARIO("ways") ways();
  SCENARIO("with-cuda") {
    with_cuda();
    asks_only_about_mappings();
  }
  SCENARIO("mixed") mixed();
  SCENARIO("failures") failures();
  SCENARIO("forgotten") forgotten();
  CHECK(scenarios_run > 0);
  return ryk_finalize();
}
