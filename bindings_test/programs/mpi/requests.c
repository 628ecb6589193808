// The messages and requests that MPI 2 and 4 added, in scenarios whose right outcome is known. Ranks form a ring.
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

#include "../scenario.h"

static int rank, size, next, previous;
static MPI_Status status;

static int count_of(const MPI_Status *described, MPI_Datatype type) {
  int count;
  MPI_Get_count(described, type, &count);
  return count;
}

// One message of total ints, cut in one way by the sender and in another by the receiver, and started three times.
// The receive has room for so many more in each partition.
static void partitioned_message(int total, int sent_parts, int received_parts, int stride, int spare) {
  int room = total + spare * received_parts;
  int *out = calloc(total * stride + 1, sizeof *out);
  int *in = calloc(room * stride + 1, sizeof *in);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, stride * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Psend_init(out, sent_parts, total / sent_parts, spaced, next, 5, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Precv_init(in, received_parts, room / received_parts, spaced, previous, 5, MPI_COMM_WORLD, MPI_INFO_NULL,
                 &requests[1]);
  MPI_Type_free(&spaced);
  for (int round = 0; round < 3; round++) {
    MPI_Startall(2, requests);
    int early;
    MPI_Parrived(requests[1], 0, &early);
    CHECK(!early || size > 1);
    for (int i = 0; i < sent_parts; i++) {
      int part = round == 1 ? sent_parts - 1 - i : i;
      int length = total / sent_parts;
      for (int k = part * length; k < (part + 1) * length; k++) out[k * stride] = k + round + rank;
      if (round == 0) MPI_Pready(part, requests[0]);
      if (round == 1) MPI_Pready_list(1, &part, requests[0]);
    }
    if (round == 2) MPI_Pready_range(0, sent_parts - 1, requests[0]);
    for (int arrived = 0; !arrived;) {
      int sent;
      MPI_Request_get_status(requests[0], &sent, MPI_STATUS_IGNORE);
      MPI_Parrived(requests[1], 0, &arrived);
    }
    for (int k = 0; k < total / received_parts; k++) CHECK(in[k * stride] == k + round + previous);
    MPI_Waitall(2, requests, statuses);
    for (int k = 0; k < room * stride; k++)
      CHECK(in[k] == (k % stride || k >= total * stride ? 0 : k / stride + round + previous));
    CHECK(statuses[1].MPI_SOURCE == previous && statuses[1].MPI_TAG == 5);
    CHECK(count_of(&statuses[1], MPI_INT) == total);
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  free(in);
  free(out);
}

static void partitioned(void) {
  partitioned_message(12, 4, 4, 1, 0);
  partitioned_message(12, 6, 2, 2, 1);
  partitioned_message(0, 3, 1, 1, 0);
  partitioned_message(7 * 9 * 5000, 7, 9, 1, 0);
  partitioned_message(7 * 9 * 5000, 9, 7, 3, 0);
  partitioned_message(7 * 9 * 5000, 9, 7, 2, 70000);
}

// Partitioned requests match in the order in which they were made, and no ordinary receive sees their data.
static void partitioned_order(void) {
  int out[2] = {10, 11}, in[2] = {0, 0}, stray = 0, flag;
  MPI_Request requests[4], wildcard;
  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &wildcard);
  for (int i = 0; i < 2; i++) {
    MPI_Psend_init(&out[i], 1, 1, MPI_INT, next, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[i]);
    MPI_Precv_init(&in[i], 1, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[2 + i]);
  }
  for (int i = 1; i >= 0; i--) {
    MPI_Start(&requests[i]);
    MPI_Pready(0, requests[i]);
  }
  MPI_Startall(2, &requests[2]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  CHECK(in[0] == 10 && in[1] == 11);
  MPI_Cancel(&wildcard);
  MPI_Wait(&wildcard, &status);
  MPI_Test_cancelled(&status, &flag);
  CHECK(flag);
  for (int i = 0; i < 4; i++) MPI_Request_free(&requests[i]);
}

// The two groups of an intercommunicator are the first rank and the second.
static void partitioned_between_groups(void) {
  if (size < 2 || rank >= 2) return;
  MPI_Comm between;
  MPI_Request requests[2];
  int got = -1;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &between);
  MPI_Psend_init(&rank, 1, 1, MPI_INT, 0, 0, between, MPI_INFO_NULL, &requests[0]);
  MPI_Precv_init(&got, 1, 1, MPI_INT, 0, 0, between, MPI_INFO_NULL, &requests[1]);
  // The requests outlive the handle.
  MPI_Comm_free(&between);
  MPI_Startall(2, requests);
  MPI_Pready(0, requests[0]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  CHECK(got == 1 - rank);
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

enum { workers = 4, per_worker = 20000 };
static int shared_out[workers][per_worker], shared_in[workers][per_worker];
static MPI_Request shared_requests[2];

static void *fill_partition(void *number) {
  int part = (intptr_t)number;
  for (int i = 0; i < per_worker; i++) shared_out[part][i] = part + i;
  MPI_Pready(part, shared_requests[0]);
  return NULL;
}

// The main thread is already waiting while the others mark their partitions.
static void partitioned_threads(void) {
  MPI_Psend_init(shared_out, workers, per_worker, MPI_INT, next, 0, MPI_COMM_WORLD, MPI_INFO_NULL, shared_requests);
  MPI_Precv_init(shared_in, workers, per_worker, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_INFO_NULL,
                 &shared_requests[1]);
  for (int round = 0; round < 10; round++) {
    pthread_t threads[workers];
    memset(shared_in, 0, sizeof shared_in);
    MPI_Startall(2, shared_requests);
    for (intptr_t i = 0; i < workers; i++) pthread_create(&threads[i], NULL, fill_partition, (void *)i);
    MPI_Waitall(2, shared_requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < workers; i++) pthread_join(threads[i], NULL);
    CHECK(memcmp(shared_in, shared_out, sizeof shared_in) == 0);
  }
  MPI_Request_free(&shared_requests[0]);
  MPI_Request_free(&shared_requests[1]);
}

static void isendrecv(void) {
  static int out[100000], in[100001];
  for (int count = 1; count <= COUNT(out); count *= 10) {
    MPI_Request request;
    for (int i = 0; i < count; i++) out[i] = i + rank;
    MPI_Isendrecv(out, count, MPI_INT, next, count, in, count + 1, MPI_INT, MPI_ANY_SOURCE, count, MPI_COMM_WORLD,
                  &request);
    MPI_Wait(&request, &status);
    CHECK(status.MPI_SOURCE == previous && status.MPI_TAG == count && count_of(&status, MPI_INT) == count);
    for (int i = 0; i < count; i++) CHECK(in[i] == i + previous);
    MPI_Isendrecv_replace(in, count, MPI_INT, previous, 0, next, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; !done;) MPI_Test(&request, &done, &status);
    CHECK(memcmp(in, out, count * sizeof *in) == 0);
  }
}

// The functions of a generalized request each add a letter to a log, which is their extra state.
static int note(void *log, const char *letter) {
  strcat(log, letter);
  return MPI_SUCCESS;
}

static int query(void *log, MPI_Status *out) {
  out->MPI_SOURCE = 3;
  out->MPI_TAG = 4;
  MPI_Status_set_elements(out, MPI_DOUBLE, 5);
  MPI_Status_set_cancelled(out, 0);
  return note(log, "q");
}

static int release(void *log) { return note(log, "f"); }

static int cancel(void *log, int complete) { return note(log, complete ? "C" : "c"); }

static void *complete_later(void *request) {
  usleep(20000);
  MPI_Grequest_complete(*(MPI_Request *)request);
  return NULL;
}

static void generalized(void) {
  char log[16] = "";
  int flag;
  MPI_Request request, copy;
  MPI_Grequest_start(query, release, cancel, log, &request);
  MPI_Test(&request, &flag, &status);
  CHECK(!flag);
  MPI_Cancel(&request);
  MPI_Grequest_complete(request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  CHECK(strcmp(log, "cCqf") == 0 && request == MPI_REQUEST_NULL);
  CHECK(status.MPI_SOURCE == 3 && status.MPI_TAG == 4 && count_of(&status, MPI_DOUBLE) == 5);

  pthread_t thread;
  log[0] = 0;
  MPI_Grequest_start(query, release, cancel, log, &request);
  copy = request;
  pthread_create(&thread, NULL, complete_later, &copy);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  pthread_join(thread, NULL);
  CHECK(strcmp(log, "qf") == 0);
}

static void generalized_freed_early(void) {
  char log[16] = "";
  MPI_Request request;
  MPI_Grequest_start(query, release, cancel, log, &request);
  MPI_Request copy = request;
  MPI_Request_free(&request);
  CHECK(log[0] == 0);
  MPI_Grequest_complete(copy);
  CHECK(strcmp(log, "f") == 0);
}

#ifndef MPICH_VERSION // The MPICH that checks these tests has only MPI 4.0.

static void statuses_without_freeing(void) {
  int in[2], index, indices[3], found, flag;
  MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Status statuses[3];
  MPI_Request_get_status_any(3, requests, &index, &flag, &status);
  CHECK(flag && index == MPI_UNDEFINED);
  for (int i = 0; i < 2; i++) MPI_Irecv(&in[i], 1, MPI_INT, rank, i, MPI_COMM_WORLD, &requests[1 + i]);
  MPI_Request_get_status_some(3, requests, &found, indices, statuses);
  CHECK(found == 0);
  MPI_Send(&size, 1, MPI_INT, rank, 1, MPI_COMM_WORLD);
  for (flag = 0; !flag;) MPI_Request_get_status_any(3, requests, &index, &flag, &status);
  CHECK(index == 2 && status.MPI_TAG == 1 && in[1] == size);
  MPI_Request_get_status_some(3, requests, &found, indices, statuses);
  CHECK(found == 1 && indices[0] == 2 && statuses[0].MPI_TAG == 1);
  MPI_Request_get_status_all(3, requests, &flag, statuses);
  CHECK(!flag);
  MPI_Send(&size, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
  while (!flag) MPI_Request_get_status_all(3, requests, &flag, statuses);
  CHECK(statuses[0].MPI_TAG == MPI_ANY_TAG && statuses[1].MPI_TAG == 0 && statuses[2].MPI_TAG == 1);
  memset(statuses, 0, sizeof statuses);
  MPI_Waitall(3, requests, statuses);
  CHECK(statuses[2].MPI_TAG == 1 && count_of(&statuses[2], MPI_INT) == 1);
}

static void buffers(void) {
  static int out[300000], in[COUNT(out)];
  static char little[64 + MPI_BSEND_OVERHEAD];
  void *detached;
  int room, flag;
  MPI_Comm own;
  MPI_Request flush;
  MPI_Comm_dup(MPI_COMM_WORLD, &own);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Buffer_attach(little, sizeof little);
  MPI_Comm_attach_buffer(own, MPI_BUFFER_AUTOMATIC, 0);
  CHECK(MPI_Bsend(out, COUNT(out), MPI_INT, next, 0, MPI_COMM_WORLD) == MPI_ERR_BUFFER);
  for (int round = 0; round < 3; round++) {
    out[COUNT(out) - 1] = round;
    MPI_Bsend(out, COUNT(out), MPI_INT, next, round, own);
  }
  // The process's buffer holds nothing, and the communicator's cannot empty before the receives.
  MPI_Buffer_flush();
  MPI_Comm_iflush_buffer(own, &flush);
  MPI_Test(&flush, &flag, &status);
  CHECK(!flag);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int round = 0; round < 3; round++) {
    MPI_Recv(in, COUNT(in), MPI_INT, previous, round, own, &status);
    CHECK(in[COUNT(in) - 1] == round);
  }
  MPI_Wait(&flush, &status);
  MPI_Comm_flush_buffer(own);
  MPI_Comm_detach_buffer(own, &detached, &room);
  CHECK(detached == MPI_BUFFER_AUTOMATIC);
  MPI_Bsend(&rank, 1, MPI_INT, next, 0, own);
  MPI_Buffer_iflush(&flush);
  MPI_Recv(in, 1, MPI_INT, previous, 0, own, &status);
  MPI_Wait(&flush, &status);
  MPI_Buffer_detach(&detached, &room);
  CHECK(in[0] == previous && detached == little && room == sizeof little);
  MPI_Comm_free(&own);
}

// A session's buffer serves its own communicators, and no others.
static void session_buffer(void) {
  MPI_Session session;
  MPI_Group everyone;
  MPI_Comm comm;
  void *detached;
  int got, room;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
  MPI_Comm_create_from_group(everyone, "ring", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Session_attach_buffer(session, MPI_BUFFER_AUTOMATIC, 0);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  CHECK(MPI_Bsend(&rank, 1, MPI_INT, next, 0, MPI_COMM_WORLD) == MPI_ERR_BUFFER);
  MPI_Bsend(&rank, 1, MPI_INT, next, 0, comm);
  MPI_Recv(&got, 1, MPI_INT, previous, 0, comm, &status);
  MPI_Session_flush_buffer(session);
  MPI_Session_detach_buffer(session, &detached, &room);
  CHECK(got == previous && detached == MPI_BUFFER_AUTOMATIC);
  MPI_Group_free(&everyone);
  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
}

static void value_and_index(void) {
  MPI_Datatype pair;
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &pair);
  CHECK(pair == MPI_DOUBLE_INT);
  MPI_Type_get_value_index(MPI_INTEGER, MPI_INTEGER, &pair);
  CHECK(pair == MPI_2INTEGER);
  MPI_Type_get_value_index(MPI_CHAR, MPI_FLOAT, &pair);
  CHECK(pair == MPI_DATATYPE_NULL);
}

#endif

// Rank 0 sends two partitions of two ints, and rank 1 receives so many in all.
static void partitioned_mistake(int received, int first_ready, int second_ready) {
  static int values[8];
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(values, 2, 2, MPI_INT, 1, 9, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  else MPI_Precv_init(values, 1, received, MPI_INT, 0, 9, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0 && first_ready >= 0) MPI_Pready(first_ready, request);
  if (rank == 0 && second_ready >= 0) MPI_Pready(second_ready, request);
  MPI_Wait(&request, &status);
}

static void partitioned_without_send(void) {
  MPI_Request request;
  if (rank == 0) return;
  MPI_Precv_init(&size, 1, 1, MPI_INT, 0, 9, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Wait(&request, &status);
}

static void generalized_never_complete(void) {
  char log[16] = "";
  MPI_Request request;
  MPI_Grequest_start(query, release, cancel, log, &request);
  MPI_Wait(&request, &status);
}

static void forgotten(void) {
  MPI_Request request;
  MPI_Isend(&size, 1, MPI_INT, next, 5, MPI_COMM_WORLD, &request);
  printf("requests.c:%d\n", __LINE__ - 1);
  MPI_Recv(&next, 1, MPI_INT, previous, 5, MPI_COMM_WORLD, &status);
}

// A slot's handles go round, and the one before is always refused.
static void stale_handles(void) {
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Request earlier = MPI_REQUEST_NULL;
  for (int i = 0; i < 300; i++) {
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
    CHECK(i == 0 || MPI_Wait(&earlier, &status) == MPI_ERR_REQUEST);
    earlier = MPI_Request_f2c(MPI_Request_c2f(request));
    CHECK(earlier == request && MPI_Wait(&request, &status) == MPI_SUCCESS);
  }
  MPI_Datatype freed, copy, uncommitted;
  MPI_Type_contiguous(1, MPI_INT, &freed);
  MPI_Type_commit(&freed);
  copy = freed;
  MPI_Type_free(&freed);
  MPI_Type_contiguous(1, MPI_INT, &uncommitted);
  CHECK(MPI_Send(&size, 1, copy, 0, 0, MPI_COMM_SELF) == MPI_ERR_TYPE);
  CHECK(MPI_Send(&size, 1, uncommitted, 0, 0, MPI_COMM_SELF) == MPI_ERR_TYPE);
}

int main(int argc, char **argv) {
  int threaded = argc > 1 && (strcmp(argv[1], "generalized") == 0 || strcmp(argv[1], "partitioned-threads") == 0);
  int provided;
  MPI_Init_thread(&argc, &argv, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  SCENARIO("partitioned") partitioned();
  SCENARIO("partitioned-order") partitioned_order();
  SCENARIO("partitioned-threads") partitioned_threads();
  SCENARIO("partitioned-between") partitioned_between_groups();
  SCENARIO("isendrecv") isendrecv();
  SCENARIO("generalized") generalized();
  SCENARIO("generalized-freed-early") generalized_freed_early();
#ifndef MPICH_VERSION
  SCENARIO("statuses-without-freeing") statuses_without_freeing();
  SCENARIO("buffers") buffers();
  SCENARIO("session-buffer") session_buffer();
  SCENARIO("value-and-index") value_and_index();
#endif
  SCENARIO("stale-handles") stale_handles();
  SCENARIO("forgotten") forgotten();
  SCENARIO("partition-not-ready") partitioned_mistake(4, 0, -1);
  SCENARIO("partition-ready-twice") partitioned_mistake(4, 1, 1);
  SCENARIO("partition-out-of-range") partitioned_mistake(4, 1, 2);
  SCENARIO("partitioned-sizes-differ") partitioned_mistake(3, 0, 1);
  SCENARIO("partitioned-without-send") partitioned_without_send();
  SCENARIO("generalized-never-complete") generalized_never_complete();
  CHECK(scenarios_run == 1);
  return MPI_Finalize();
}
