// Jobs of four ranks that hang, and jobs that only look as if they did. A comment marks each line that a test names.
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

#include "../check.h"

#define WORLD MPI_COMM_WORLD

enum { ranks = 4, large = 1 << 18 };

static int rank, value, numbers[large], others[large];

// How long a slow rank pauses: longer than a limit of half a second and the second that confirms a proof.
static void dawdle(void) { sleep(3); }

static void give(int dest, int tag, MPI_Comm comm) { MPI_Send(&value, 1, MPI_INT, dest, tag, comm); }

static void take(int source, int tag, MPI_Comm comm) {
  MPI_Recv(&value, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);  // take
}

static void meet(MPI_Comm comm) {
  MPI_Barrier(comm);  // meet
}

#if MPI_VERSION < 4
// A program may look for a newer call in this way, and must not find the layer's.
__attribute__((weak)) int MPI_Send_c(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm);

static void send_large_count(int dest) {
  CHECK(MPI_Send_c == NULL);
  give(dest, 0, WORLD);
}
#else
static void send_large_count(int dest) { MPI_Send_c(&rank, 1, MPI_INT, dest, 0, WORLD); }
#endif

// Every way of sending and receiving comes before a hang, so a count that is wrong spoils the proof.
static void warm_up(void) {
  int next = (rank + 1) % ranks;
  int previous = (rank + ranks - 1) % ranks;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  int index, flag = 0, count;
  for (int tag = 0; tag < 70; tag++) {
    MPI_Sendrecv(&rank, 1, MPI_INT, next, tag, &value, 1, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Sendrecv_replace(&value, 1, MPI_INT, next, 1, previous, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);

  MPI_Recv_init(&value, 1, MPI_INT, previous, MPI_ANY_TAG, WORLD, &requests[0]);
  MPI_Ssend_init(&rank, 1, MPI_INT, next, 2, WORLD, &requests[1]);
  MPI_Startall(2, requests);
  MPI_Waitall(2, requests, statuses);
  MPI_Startall(2, requests);
  MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
  MPI_Waitsome(2, requests, &count, &index, statuses);
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);

  MPI_Message message;
  MPI_Isend(&rank, 1, MPI_INT, next, 3, WORLD, &requests[0]);
  MPI_Mprobe(previous, MPI_ANY_TAG, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  while (!flag) MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);

  MPI_Irecv(&value, 1, MPI_INT, previous, 99, WORLD, &requests[0]);
  MPI_Cancel(&requests[0]);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  send_large_count(next);
  take(previous, 0, WORLD);
  give(MPI_PROC_NULL, 0, WORLD);
  MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, WORLD);
  CHECK(value == 6);
}

static void skipped(void) {
  if (rank == 3) take(0, 0, WORLD);
  meet(WORLD);
}

static void different(void) {
  if (rank == 3) MPI_Bcast(numbers, large, MPI_INT, 0, WORLD);
  if (rank != 3) MPI_Barrier(WORLD);
}

static void wrong_tag(void) {
  if (rank == 0) give(3, 7, WORLD);
  if (rank == 3) take(0, 8, WORLD);
}

static void wrong_peer(void) {
  if (rank == 0) give(3, 7, WORLD);
  if (rank == 3) take(1, 7, WORLD);
}

static void cycle(void) { take((rank + 1) % ranks, 0, WORLD); }

static void sends_first(void) { MPI_Send(numbers, large, MPI_INT, (rank + 1) % ranks, 0, WORLD); }

static void finalized(void) {
  if (rank == 0) take(3, 0, WORLD);
}

static void polling(void) {
  int found = rank != 3;
  while (!found) MPI_Iprobe(0, 5, WORLD, &found, MPI_STATUS_IGNORE);  // poll
}

// Rank 3 looks for two messages in turn.
static void polling_two(void) {
  int found = rank != 3;
  if (rank == 3) fclose(fopen("ready", "w"));
  while (!found) {
    MPI_Iprobe(1, 5, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Iprobe(2, 6, WORLD, &found, MPI_STATUS_IGNORE);
  }
}

// Ranks 1 and 3 form one half, in reverse order. One message comes, and two are awaited.
static void one_too_few(void) {
  MPI_Comm half;
  MPI_Comm_split(WORLD, rank % 2, -rank, &half);
  MPI_Comm_set_name(half, "half");
  MPI_Request requests[2];
  MPI_Status statuses[2];
  if (rank == 3) give(1, 4, half);
  if (rank != 1) return;
  MPI_Irecv(&numbers[0], 1, MPI_INT, 0, 4, half, &requests[0]);
  MPI_Irecv(&numbers[1], 1, MPI_INT, 0, 4, half, &requests[1]);
  MPI_Waitall(2, requests, statuses);
}

static void any_of_two(void) {
  MPI_Request requests[2];
  int index;
  if (rank != 2) return;
  MPI_Irecv(&numbers[0], 1, MPI_INT, 0, 1, WORLD, &requests[0]);
  MPI_Irecv(&numbers[1], 1, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, &requests[1]);
  MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
}

static MPI_Comm between_halves(void) {
  MPI_Comm half, both;
  MPI_Comm_split(WORLD, rank / 2, 0, &half);
  MPI_Intercomm_create(half, 0, WORLD, rank < 2 ? 2 : 0, 9, &both);
  return both;
}

static void intercomm(void) {
  MPI_Comm both = between_halves();
  if (rank == 0) give(1, 7, both);
  if (rank == 3) take(0, 8, both);
}

static void fence(void) {
  MPI_Win window;
  int *base;
  // MPICH 4.0 misplaces a part that is not a multiple of 16 bytes.
  MPI_Win_allocate(16 * sizeof *base, sizeof *base, MPI_INFO_NULL, WORLD, &base, &window);
  MPI_Win_fence(0, window);
  MPI_Put(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  CHECK(*base == (rank + ranks - 1) % ranks);
  if (rank == 3) take(0, 0, WORLD);
  MPI_Win_fence(0, window);
}

// The rest end by themselves.

static void slow(void) {
  if (rank == 3) dawdle();
  meet(WORLD);
}

static void *send_late(void *unused) {
  dawdle();
  give(rank, 0, WORLD);
  return unused;
}

static void late_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, send_late, NULL);
  take(rank, 0, WORLD);
  pthread_join(thread, NULL);
}

static int send_while_finalizing(MPI_Comm comm, int keyval, void *attribute, void *extra) {
  (void)comm, (void)keyval, (void)attribute, (void)extra;
  dawdle();
  give(3, 0, WORLD);
  return MPI_SUCCESS;
}

static void late_callback(void) {
  int keyval;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, send_while_finalizing, &keyval, NULL);
  if (rank == 0) MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
  if (rank == 3) take(0, 0, WORLD);
}

static void slow_sum(void *in, void *inout, int *count, MPI_Datatype *type) {
  (void)type;
  static bool has_dawdled;
  if (!has_dawdled) dawdle();
  has_dawdled = true;
  for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

static void long_collective(void) {
  MPI_Op op;
  MPI_Op_create(slow_sum, 1, &op);
  MPI_Allreduce(&rank, &value, 1, MPI_INT, op, WORLD);
  CHECK(value == 6);
}

// On a slow link every rank waits for seconds: one for a small message that it wants first, though it was sent last.
static void slow_link(void) {
  enum { pieces = 64, piece = large / pieces };
  if (rank == 0) {
    MPI_Send(numbers, large, MPI_INT, 3, 0, WORLD);
    for (int i = 0; i < pieces; i++) MPI_Send(numbers, 64, MPI_INT, 3, 1, WORLD);
    give(3, 2, WORLD);
  }
  if (rank == 3) {
    MPI_Recv(others, large, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    take(0, 2, WORLD);
    for (int i = 0; i < pieces; i++) MPI_Recv(others, piece, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
  }
  meet(WORLD);
}

// Rank 3 stops as under a debugger, and a child lets it go on.
static void stopped(void) {
  char line[64];
  snprintf(line, sizeof line, "(sleep 3; kill -CONT %d) >/dev/null 2>&1 &", getpid());
  if (rank == 3) {
    CHECK(system(line) == 0);
    raise(SIGSTOP);
  }
  meet(WORLD);
}

// Waits for a file named "go", so that a test can look at the job for as long as it likes.
static void await_test(void) {
  fclose(fopen("ready", "w"));
  while (access("go", F_OK) != 0) usleep(20000);
}

static void until_told(void) {
  if (rank == 3) await_test();
  meet(WORLD);
}

// Rank 0 goes to MPI_Finalize with a large message unsent, which rank 3 takes once a test has said "go".
static void unsent(void) {
  static char room[sizeof numbers + MPI_BSEND_OVERHEAD];
  if (rank == 0) {
    numbers[large - 1] = 42;
    MPI_Buffer_attach(room, sizeof room);
    MPI_Bsend(numbers, large, MPI_INT, 3, 0, WORLD);
  }
  if (rank == 3) {
    await_test();
    MPI_Recv(others, large, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(others[large - 1] == 42);
  }
}

static void healthy(void) {
  MPI_Comm both = between_halves();
  meet(both);
}

static const struct {
  const char *name;
  void (*run)(void);
} scenarios[] = {
    {"skipped", skipped},         {"different", different},
    {"tag", wrong_tag},           {"peer", wrong_peer},
    {"cycle", cycle},             {"sends", sends_first},
    {"finalized", finalized},     {"polling", polling},
    {"too-few", one_too_few},     {"any", any_of_two},
    {"intercomm", intercomm},     {"fence", fence},
    {"slow", slow},               {"thread", late_thread},
    {"callback", late_callback},  {"long", long_collective},
    {"link", slow_link},          {"stopped", stopped},
    {"until-told", until_told},   {"healthy", healthy},
    {"unsent", unsent},           {"polling-two", polling_two},
};

int main(int argc, char **argv) {
  int chosen = 0;
  while (chosen < COUNT(scenarios) && strcmp(scenarios[chosen].name, argv[1]) != 0) chosen++;
  CHECK(chosen < COUNT(scenarios));
  int level = scenarios[chosen].run == late_thread ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, level, &level);
  MPI_Comm_rank(WORLD, &rank);
  warm_up();
  scenarios[chosen].run();
  MPI_Finalize();
  return 0;
}
