// MPI_THREAD_MULTIPLE, and the probe that another thread cancels.
#define _GNU_SOURCE
#include <mpi.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../scenario.h"

enum { workers = 4, largest = 20000 };
static int rank, size;
static MPI_Comm comms[workers];
static MPIX_Token token;

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
  int bytes;
  MPI_Type_size(*type, &bytes);
  for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

// Each thread blocks on messages of the world, with its own tag, and on collectives of its own communicator.
static void *work(void *number) {
  int me = (int)(intptr_t)number;
  int previous = (rank + size - 1) % size;
  int in[largest], out[largest];
  uint64_t script = me;
  MPI_Op op;
  MPI_Op_create(add, 1, &op);
  for (int turn = 0; turn < 150; turn++) {
    int count = 1 + next_random(&script) % (turn % 5 ? 20 : largest);
    int last = count - 1;
    for (int i = 0; i < count; i++) in[i] = rank + turn + i;
    MPI_Request request;
    MPI_Message message;
    MPI_Comm twin;
    MPI_Issend(in, count, MPI_INT, (rank + 1) % size, me, MPI_COMM_WORLD, &request);
    MPI_Mprobe(MPI_ANY_SOURCE, me, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(out, count, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(out[last] == previous + turn + last);
    MPI_Comm_dup(comms[me], &twin);
    if (turn % 2) {
      MPI_Allreduce(in, out, count, MPI_INT, turn % 3 ? MPI_SUM : op, twin);
    } else {
      MPI_Iallreduce(in, out, count, MPI_INT, op, twin, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    CHECK(out[last] == size * (size - 1) / 2 + size * (turn + last));
    MPI_Comm_free(&twin);
    if (next_random(&script) % 50 == (unsigned)rank) usleep(5000);
  }
  return NULL;
}

static void mixed(void) {
  pthread_t threads[workers];
  for (int i = 0; i < workers; i++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  for (intptr_t i = 0; i < workers; i++) pthread_create(&threads[i], NULL, work, (void *)i);
  for (int i = 0; i < workers; i++) pthread_join(threads[i], NULL);
}

static void *listen_once(void *received) {
  int found, value;
  MPI_Message message;
  MPIX_Mprobe_cancellable(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, token, &found, &message, MPI_STATUS_IGNORE);
  if (found) MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  *(int *)received = found;
  return NULL;
}

// Whether the listener or the cancel wins, the message is received exactly once.
static void race(void) {
  for (int turn = 0; turn < 300; turn++) {
    int received, value, extra;
    pthread_t listener;
    MPI_Request request;
    MPIX_Token_create(&token);
    pthread_create(&listener, NULL, listen_once, &received);
    usleep(turn % 7 * 40);
    MPI_Isend(&turn, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &request);
    MPIX_Token_cancel(token);
    pthread_join(listener, NULL);
    MPIX_Token_free(&token);
    if (!received) {
      MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      CHECK(value == turn);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &extra, MPI_STATUS_IGNORE);
    CHECK(!extra);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

static void *listen_idly(void *found) {
  struct rusage used;
  MPIX_Probe_cancellable(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, token, found, MPI_STATUS_IGNORE);
  getrusage(RUSAGE_THREAD, &used);
  CHECK(used.ru_nvcsw > 0);
  return NULL;
}

// Only one thread is ever in a call that needs the lock, so this holds at any thread level.
static void idle(void) {
  int found = 1;
  pthread_t listener;
  MPIX_Token_create(&token);
  pthread_create(&listener, NULL, listen_idly, &found);
  usleep(300000);
  MPIX_Token_cancel(token);
  pthread_join(listener, NULL);
  CHECK(!found);
  found = 1;
  MPIX_Probe_cancellable(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, token, &found, MPI_STATUS_IGNORE);
  CHECK(!found);
}

int main(int argc, char **argv) {
  int wanted = argc > 1 && strcmp(argv[1], "idle") == 0 ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE;
  int provided, is_main;
  MPI_Init_thread(&argc, &argv, wanted, &provided);
  MPI_Is_thread_main(&is_main);
  CHECK(provided == wanted && is_main);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  SCENARIO("mixed") mixed();
  SCENARIO("race") race();
  SCENARIO("idle") idle();
  CHECK(scenarios_run == 1);
  return MPI_Finalize();
}
