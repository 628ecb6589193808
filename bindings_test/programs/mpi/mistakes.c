// Programs that would hang, or go wrong in silence, and some that only look so.
// A comment marks each line that a report should name.
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "../scenario.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { large = 100000 };
static int rank, ranks, next, previous;
static int ints[large], others[large];
// The compiler must not see the mismatches, so it is given these.
static void *const in = ints;
static void *const out = others;

static void give(int dest, int tag) { MPI_Send(in, 1, MPI_INT, dest, tag, WORLD); }  // give

static void take(int source, int tag) { MPI_Recv(out, 1, MPI_INT, source, tag, WORLD, IGNORE); }  // take

static void deadlocks_in_rings(int argc, char **argv) {
  SCENARIO("receive-ring") {
    printf("rank %d was here", rank);
    take(previous, 7);
    give(next, 7);
  }
  SCENARIO("send-ring") {
    MPI_Send(in, large, MPI_INT, next, 0, WORLD);  // ring
    MPI_Recv(out, large, MPI_INT, previous, 0, WORLD, IGNORE);
  }
  SCENARIO("small-send-ring") {
    give(next, 0);
    take(previous, 0);
  }
  SCENARIO("own-tags") take(next, rank);
}

static void deadlocks_of_messages(int argc, char **argv) {
  SCENARIO("tag") {
    if (rank == 0) give(1, 7);
    if (rank == 1) take(0, 8);
  }
  SCENARIO("probe") {
    if (rank == 0) give(1, 7);
    if (rank == 1) MPI_Probe(0, 8, WORLD, IGNORE);
  }
  SCENARIO("source") {
    if (rank == 0) give(1, 0);
    if (rank == 1) take(2, 0);
  }
  SCENARIO("dest") {
    if (rank == 0) give(2, 0);
    if (rank == 1) take(0, 0);
  }
  SCENARIO("communicator") {
    MPI_Comm twin;
    MPI_Comm_dup(WORLD, &twin);
    MPI_Comm_set_name(twin, "halo");
    if (rank == 0) MPI_Send(in, 1, MPI_INT, 1, 0, twin);
    if (rank == 1) take(0, 0);
  }
  SCENARIO("to-itself") {
    for (int dest = 0; rank == 0 && dest < ranks; dest++) MPI_Send(in, large, MPI_INT, dest, 0, WORLD);
    MPI_Recv(out, large, MPI_INT, 0, 0, WORLD, IGNORE);
  }
  SCENARIO("finalized") {
    if (rank == 0) take(1, 0);
  }
  SCENARIO("any-source") {
    if (rank == 0) take(MPI_ANY_SOURCE, MPI_ANY_TAG);
  }
  SCENARIO("waitany") {
    if (rank == 0) return;
    MPI_Request requests[2];
    int index;
    for (int i = 0; i < 2; i++) MPI_Irecv(others + i, 1, MPI_INT, 0, i, WORLD, &requests[i]);
    MPI_Waitany(2, requests, &index, IGNORE);
  }
}

static void deadlocks_of_collectives(int argc, char **argv) {
  SCENARIO("skipped-barrier") {
    if (rank == 1) {
      take(0, 0);
    } else {
      MPI_Barrier(WORLD);  // barrier
      give(1, 0);
    }
  }
  SCENARIO("ibarrier") {
    if (rank == 0) {
      MPI_Request request;
      MPI_Ibarrier(WORLD, &request);
      MPI_Wait(&request, IGNORE);
    } else {
      take(0, 0);
    }
  }
  SCENARIO("gather-roots") MPI_Gather(in, 1, MPI_INT, out, 1, MPI_INT, rank, WORLD);
}

static void *send_late(void *unused) {
  sleep(2);
  give(rank, 0);
  return unused;
}

// Rank 1 polls for a message that is sent only once it has given up.
static void poll_in_vain(void) {
  if (rank == 0) {
    take(1, 0);
    give(1, 5);
    return;
  }
  MPI_Request request;
  int flag;
  MPI_Irecv(out, 1, MPI_INT, 0, 5, WORLD, &request);
  for (double end = MPI_Wtime() + 2; MPI_Wtime() < end; usleep(1000)) MPI_Test(&request, &flag, IGNORE);
  give(0, 0);
  MPI_Wait(&request, IGNORE);
}

// Rank 1 is stopped inside its receive, and the message for it arrives meanwhile.
static void stop_the_receiver(void) {
  int pid = getpid();
  MPI_Bcast(&pid, 1, MPI_INT, 1, WORLD);
  if (rank == 1) {
    take(0, 0);
    give(0, 0);
    return;
  }
  usleep(500000);
  kill(pid, SIGSTOP);
  char resume[64];
  sprintf(resume, "(sleep 2; kill -CONT %d) &", pid);
  CHECK(system(resume) == 0);
  give(1, 0);
  take(1, 0);
}

static void slow_but_right(int argc, char **argv) {
  SCENARIO("slow") {
    if (rank == 0) {
      sleep(2);
      give(1, 3);
    } else {
      take(0, 3);
    }
    MPI_Barrier(WORLD);
  }
  SCENARIO("slow-barrier") {
    if (rank == 1) sleep(2);
    MPI_Barrier(WORLD);
  }
  SCENARIO("thread") {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, send_late, NULL) == 0);
    take(rank, 0);
    pthread_join(thread, NULL);
  }
  SCENARIO("polling") poll_in_vain();
  SCENARIO("stopped") stop_the_receiver();
}

// Rank 0 sends rank 1 the same message a few times.
static void trade(int count, MPI_Datatype sent, int room, MPI_Datatype taken) {
  for (int turn = 0; turn < 3; turn++) {
    if (rank == 0) MPI_Send(in, count, sent, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(out, room, taken, 0, 0, WORLD, IGNORE);  // trade
  }
}

static MPI_Datatype pair(MPI_Datatype first, MPI_Datatype second) {
  MPI_Datatype made;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){first, second}, &made);
  MPI_Type_commit(&made);
  return made;
}

static void mismatches_that_change_a_result(int argc, char **argv) {
  MPI_Op op = rank ? MPI_MAX : MPI_SUM;
  SCENARIO("kinds") {
    if (rank == 0) MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, WORLD);
    if (rank == 1) MPI_Barrier(WORLD);  // kinds
  }
  SCENARIO("early-finalize") {
    if (rank == 1) MPI_Barrier(WORLD);
  }
  SCENARIO("bcast-roots") {
    MPI_Bcast(in, 1, MPI_INT, rank, WORLD);
    MPI_Barrier(WORLD);
  }
  SCENARIO("counts") {
    int counts[] = {2 - rank, 1 + rank};
    MPI_Allgatherv(in, 2, MPI_INT, out, counts, (int[]){0, 2}, MPI_INT, WORLD);
  }
  SCENARIO("started") {
    MPI_Request request;
    MPI_Iallreduce(in, out, 1, MPI_INT, op, WORLD, &request);
    MPI_Wait(&request, IGNORE);
  }
  SCENARIO("interleaved") {
    MPI_Request request;
    int sum = rank + 1;
    if (rank == 1) MPI_Barrier(WORLD);
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD, &request);
    if (rank == 0) MPI_Barrier(WORLD);
    MPI_Wait(&request, IGNORE);
    CHECK(sum == 3);
  }
  SCENARIO("lone-ibcast") {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) MPI_Ibcast(in, 1, MPI_INT, 0, WORLD, &request);
    MPI_Wait(&request, IGNORE);
  }
  SCENARIO("gather-scatter") {
    if (rank == 0) MPI_Gather(in, 1, MPI_INT, out, 1, MPI_INT, 0, WORLD);
    if (rank == 1) MPI_Scatter(in, 1, MPI_INT, out, 1, MPI_INT, 1, WORLD);
  }
  SCENARIO("sizes") MPI_Allreduce(in, out, rank ? 1 : large, MPI_INT, MPI_SUM, WORLD);
  SCENARIO("operations") MPI_Reduce(in, out, 1, MPI_INT, op, 0, WORLD);
  SCENARIO("arithmetic") MPI_Allreduce(in, out, 1, rank ? MPI_FLOAT : MPI_INT, MPI_SUM, WORLD);
  SCENARIO("precision") trade(2, MPI_FLOAT, 1, MPI_DOUBLE);
  SCENARIO("precision-large") trade(large, MPI_INT, large / 2, MPI_DOUBLE);
  SCENARIO("part") trade(3, MPI_CHAR, 1, MPI_INT);
  SCENARIO("bcast-precision") MPI_Bcast(in, rank ? 1 : 2, rank ? MPI_DOUBLE : MPI_FLOAT, 0, WORLD);
}

static void harmless_mismatches(int argc, char **argv) {
  SCENARIO("same-bits") trade(5, MPI_INTEGER8, 5, MPI_DOUBLE_PRECISION);
  SCENARIO("complex") trade(1, MPI_DOUBLE_COMPLEX, 2, MPI_DOUBLE_PRECISION);
  SCENARIO("order") trade(4, pair(MPI_INT, MPI_FLOAT), 4, pair(MPI_FLOAT, MPI_INT));
  SCENARIO("signedness") MPI_Allreduce(in, out, 1, rank ? MPI_UNSIGNED : MPI_INT, MPI_SUM, WORLD);
  SCENARIO("short-block") MPI_Gather(in, 1, MPI_INT, out, 2, MPI_INT, 0, WORLD);
}

// Each gets the result that it would with two buffers.
static void overlaps(int argc, char **argv) {
  for (int i = 0; i < large; i++) ints[i] = i + rank;
  SCENARIO("aliased") {
    MPI_Allreduce(in, in, 9, MPI_INT, MPI_MAX, WORLD);
    CHECK(ints[8] == 9);
  }
  SCENARIO("shifted") {
    MPI_Allreduce(in, ints + 1, large - 1, MPI_INT, MPI_MAX, WORLD);
    CHECK(ints[large - 1] == large - 1 && ints[large / 2] == large / 2);
  }
  SCENARIO("aliased-alltoall") {
    MPI_Alltoall(in, large / 2, MPI_INT, in, large / 2, MPI_INT, WORLD);
    CHECK(ints[0] == rank * large / 2 && ints[large / 2] == ints[0] + 1);
  }
  SCENARIO("aliased-sendrecv") {
    MPI_Sendrecv(in, large, MPI_INT, next, 0, in, large, MPI_INT, next, 0, WORLD, IGNORE);
    CHECK(ints[large - 1] == large - 1 + next);
  }
}

static void careless_requests(int argc, char **argv) {
  MPI_Request request;
  SCENARIO("unreceived") {
    if (rank == 1) return;
    give(1, 4);
    give(1, 5);
  }
  SCENARIO("uncompleted") {
    if (rank == 1) MPI_Irecv(out, 1, MPI_INT, MPI_ANY_SOURCE, 6, WORLD, &request);  // forgotten
  }
  SCENARIO("changed") {
    if (rank == 0) {
      MPI_Isend(in, 1, MPI_INT, 1, 0, WORLD, &request);
      ints[0]++;
      MPI_Wait(&request, IGNORE);
    } else {
      take(0, 0);
    }
  }
  SCENARIO("shared-buffer") {
    if (rank == 0) {
      give(1, 0);
      give(1, 0);
    } else {
      MPI_Irecv(out, 1, MPI_INT, 0, 0, WORLD, &request);
      take(0, 0);
      MPI_Wait(&request, IGNORE);
    }
  }
}

// The two sides describe the same data in different ways.
static void allowed_types(MPI_Datatype gaps) {
  MPI_Datatype mixed = pair(MPI_INT, MPI_DOUBLE);
  MPI_Datatype three;
  MPI_Type_contiguous(3, mixed, &three);
  MPI_Type_commit(&three);
  trade(1, three, 5, mixed);
  trade(2, mixed, 1, three);
  trade(1, MPI_INT, 1, mixed);
  trade(1, gaps, 2, MPI_2INT);
  trade(0, MPI_DOUBLE, 1, MPI_CHAR);
  trade(3, MPI_DOUBLE_INT, 3, pair(MPI_DOUBLE, MPI_INT));
  trade(2, mixed, 24, MPI_PACKED);
  trade(24, MPI_PACKED, 2, mixed);
  MPI_Bcast(in, rank ? 6 : 2, rank ? mixed : three, 0, WORLD);
  MPI_Bcast(in, 0, rank ? MPI_INT : MPI_DOUBLE, 0, WORLD);
  MPI_Allgather(in, 1, gaps, out, 4, MPI_INT, WORLD);
  MPI_Gather(in, 3, mixed, out, 1, three, 0, WORLD);
  int each = rank ? 1 : 4;
  MPI_Allgatherv(in, 4, MPI_INT, out, (int[]){each, each}, (int[]){0, 4}, rank ? gaps : MPI_INT, WORLD);
}

static void allowed(void) {
  MPI_Datatype gaps;
  MPI_Type_vector(4, 1, 2, MPI_INT, &gaps);
  MPI_Type_commit(&gaps);
  allowed_types(gaps);

  // These buffers are interleaved, or only one of them is used.
  MPI_Sendrecv(in, 1, gaps, next, 0, ints + 1, 1, gaps, previous, 0, WORLD, IGNORE);
  int dest = rank ? MPI_PROC_NULL : 1;
  int source = rank ? 0 : MPI_PROC_NULL;
  MPI_Sendrecv(in, 1, MPI_INT, dest, 0, in, 1, MPI_INT, source, 0, WORLD, IGNORE);
  MPI_Reduce(in, rank ? in : out, 1, MPI_INT, MPI_SUM, 0, WORLD);

  // Neither a freed request nor an inactive one has been forgotten.
  MPI_Request request;
  MPI_Isend(in, 1, MPI_INT, next, 0, WORLD, &request);
  MPI_Request_free(&request);
  take(previous, 0);
  MPI_Recv_init(out, 1, MPI_INT, 0, 0, WORLD, &request);
}

int main(int argc, char **argv) {
  int level;
  MPI_Init_thread(&argc, &argv, getenv("THREADS") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  deadlocks_in_rings(argc, argv);
  deadlocks_of_messages(argc, argv);
  deadlocks_of_collectives(argc, argv);
  slow_but_right(argc, argv);
  mismatches_that_change_a_result(argc, argv);
  harmless_mismatches(argc, argv);
  overlaps(argc, argv);
  careless_requests(argc, argv);
  SCENARIO("allowed") allowed();
  CHECK(scenarios_run == 1);
  return MPI_Finalize();  // finalize
}
