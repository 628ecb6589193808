// Programs that would hang, or go wrong in silence, and some that only look so. A comment marks each line that a report should name.
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "../check.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { large = 100000 };
static int rank, ranks, next, previous, ints[large], others[large];
// The compiler must not see these mismatches.
static void *const in = ints, *const out = others;

static void give(int dest, int tag) { MPI_Send(in, 1, MPI_INT, dest, tag, WORLD); } // give
static void take(int source, int tag) { MPI_Recv(out, 1, MPI_INT, source, tag, WORLD, IGNORE); } // take

static void deadlocks(int argc, char **argv) {
  MPI_Request requests[2];
  MPI_Comm twin;
  int index;
  SCENARIO("receive-ring") printf("rank %d was here", rank), take(previous, 7), give(next, 7);
  SCENARIO("send-ring") MPI_Send(in, large, MPI_INT, next, 0, WORLD), MPI_Recv(out, large, MPI_INT, previous, 0, WORLD, IGNORE); // ring
  SCENARIO("small-send-ring") give(next, 0), take(previous, 0);
  SCENARIO("own-tags") take(next, rank);
  SCENARIO("tag") rank ? take(0, 8) : give(1, 7);
  SCENARIO("source") if (rank < 2) rank ? take(2, 0) : give(1, 0);
  SCENARIO("dest") if (rank < 2) rank ? take(0, 0) : give(2, 0);
  SCENARIO("communicator") {
    MPI_Comm_dup(WORLD, &twin), MPI_Comm_set_name(twin, "halo");
    rank ? take(0, 0) : (void)MPI_Send(in, 1, MPI_INT, 1, 0, twin);
  }
  SCENARIO("to-itself") {
    for (int dest = 0; rank == 0 && dest < ranks; dest++) MPI_Send(in, large, MPI_INT, dest, 0, WORLD);
    MPI_Recv(out, large, MPI_INT, 0, 0, WORLD, IGNORE);
  }
  SCENARIO("skipped-barrier") {
    if (rank != 1) MPI_Barrier(WORLD); // barrier
    rank == 1 ? take(0, 0) : give(1, 0);
  }
  SCENARIO("finalized") if (rank == 0) take(1, 0);
  SCENARIO("any-source") if (rank == 0) take(MPI_ANY_SOURCE, MPI_ANY_TAG);
  SCENARIO("probe") rank ? (void)MPI_Probe(0, 8, WORLD, IGNORE) : give(1, 7);
  SCENARIO("waitany") if (rank) {
    for (int i = 0; i < 2; i++) MPI_Irecv(others + i, 1, MPI_INT, 0, i, WORLD, &requests[i]);
    MPI_Waitany(2, requests, &index, IGNORE);
  }
  SCENARIO("ibarrier") rank ? take(0, 0) : (void)(MPI_Ibarrier(WORLD, requests), MPI_Wait(requests, IGNORE));
  SCENARIO("gather-roots") MPI_Gather(in, 1, MPI_INT, out, 1, MPI_INT, rank, WORLD);
}

static void *send_late(void *unused) { return sleep(2), give(rank, 0), unused; }

static void slow_but_right(int argc, char **argv) {
  MPI_Request request;
  pthread_t thread;
  int flag = 0, pid = getpid();
  SCENARIO("slow") rank ? take(0, 3) : (sleep(2), give(1, 3)), MPI_Barrier(WORLD);
  SCENARIO("slow-barrier") rank == 1 ? sleep(2) : 0, MPI_Barrier(WORLD);
  SCENARIO("polling") {
    if (rank) MPI_Irecv(out, 1, MPI_INT, 0, 5, WORLD, &request);
    for (double end = MPI_Wtime() + 2; rank && MPI_Wtime() < end; usleep(1000)) MPI_Test(&request, &flag, IGNORE);
    rank ? (give(0, 0), (void)MPI_Wait(&request, IGNORE)) : (take(1, 0), give(1, 5));
  }
  SCENARIO("thread") CHECK(pthread_create(&thread, NULL, send_late, NULL) == 0), take(rank, 0), pthread_join(thread, NULL);
  SCENARIO("stopped") {
    // Rank 1 is stopped inside its receive, and the message for it arrives meanwhile.
    MPI_Bcast(&pid, 1, MPI_INT, 1, WORLD);
    char resume[64];
    sprintf(resume, "(sleep 2; kill -CONT %d) &", pid);
    if (rank == 0) usleep(500000), kill(pid, SIGSTOP), CHECK(system(resume) == 0), give(1, 0), take(1, 0);
    else take(0, 0), give(0, 0);
  }
}

static void trade(int count, MPI_Datatype sent, int room, MPI_Datatype taken) {
  for (int turn = 0; turn < 3; turn++) rank ? MPI_Recv(out, room, taken, 0, 0, WORLD, IGNORE) : MPI_Send(in, count, sent, 1, 0, WORLD); // trade
}

static MPI_Datatype pair(MPI_Datatype first, MPI_Datatype second) {
  MPI_Datatype made;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){first, second}, &made);
  return MPI_Type_commit(&made), made;
}

static void mismatches(int argc, char **argv) {
  MPI_Request request;
  SCENARIO("kinds") rank ? MPI_Barrier(WORLD) : MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, WORLD); // kinds
  SCENARIO("early-finalize") if (rank) MPI_Barrier(WORLD);
  SCENARIO("sizes") MPI_Allreduce(in, out, rank ? 1 : large, MPI_INT, MPI_SUM, WORLD);
  SCENARIO("operations") MPI_Reduce(in, out, 1, MPI_INT, rank ? MPI_MAX : MPI_SUM, 0, WORLD);
  SCENARIO("arithmetic") MPI_Allreduce(in, out, 1, rank ? MPI_FLOAT : MPI_INT, MPI_SUM, WORLD);
  SCENARIO("bcast-roots") MPI_Bcast(in, 1, MPI_INT, rank, WORLD), MPI_Barrier(WORLD);
  SCENARIO("counts") MPI_Allgatherv(in, 2, MPI_INT, out, rank ? (int[]){1, 2} : (int[]){2, 1}, (int[]){0, 2}, MPI_INT, WORLD);
  SCENARIO("started") MPI_Iallreduce(in, out, 1, MPI_INT, rank ? MPI_MAX : MPI_SUM, WORLD, &request), MPI_Wait(&request, IGNORE);
  SCENARIO("gather-scatter") rank ? MPI_Scatter(in, 1, MPI_INT, out, 1, MPI_INT, 1, WORLD) : MPI_Gather(in, 1, MPI_INT, out, 1, MPI_INT, 0, WORLD);
  SCENARIO("precision") trade(2, MPI_FLOAT, 1, MPI_DOUBLE);
  SCENARIO("precision-large") trade(large, MPI_INT, large / 2, MPI_DOUBLE);
  SCENARIO("part") trade(3, MPI_CHAR, 1, MPI_INT);
  SCENARIO("bcast-precision") MPI_Bcast(in, rank ? 1 : 2, rank ? MPI_DOUBLE : MPI_FLOAT, 0, WORLD);

  SCENARIO("same-bits") trade(5, MPI_INTEGER8, 5, MPI_DOUBLE_PRECISION);
  SCENARIO("complex") trade(1, MPI_DOUBLE_COMPLEX, 2, MPI_DOUBLE_PRECISION);
  SCENARIO("order") trade(4, pair(MPI_INT, MPI_FLOAT), 4, pair(MPI_FLOAT, MPI_INT));
  SCENARIO("signedness") MPI_Allreduce(in, out, 1, rank ? MPI_UNSIGNED : MPI_INT, MPI_SUM, WORLD);
  SCENARIO("short-block") MPI_Gather(in, 1, MPI_INT, out, 2, MPI_INT, 0, WORLD);
  for (int i = 0; i < large; i++) ints[i] = i + rank;
  SCENARIO("aliased") MPI_Allreduce(in, in, 9, MPI_INT, MPI_MAX, WORLD), CHECK(ints[8] == 9);
  SCENARIO("shifted") MPI_Allreduce(in, ints + 1, large - 1, MPI_INT, MPI_MAX, WORLD), CHECK(ints[large - 1] == large - 1 && ints[large / 2] == large / 2);
  SCENARIO("aliased-alltoall") MPI_Alltoall(in, large / 2, MPI_INT, in, large / 2, MPI_INT, WORLD), CHECK(ints[0] == rank * large / 2 && ints[large / 2] == ints[0] + 1);
  SCENARIO("aliased-sendrecv") MPI_Sendrecv(in, large, MPI_INT, next, 0, in, large, MPI_INT, next, 0, WORLD, IGNORE), CHECK(ints[large - 1] == large - 1 + next);
  SCENARIO("unreceived") if (rank == 0) give(1, 4), give(1, 5);
  SCENARIO("uncompleted") if (rank) MPI_Irecv(out, 1, MPI_INT, MPI_ANY_SOURCE, 6, WORLD, &request);

  SCENARIO("changed") rank ? take(0, 0) : (void)(MPI_Isend(in, 1, MPI_INT, 1, 0, WORLD, &request), ints[0]++, MPI_Wait(&request, IGNORE));
  SCENARIO("shared-buffer") rank ? (MPI_Irecv(out, 1, MPI_INT, 0, 0, WORLD, &request), take(0, 0), (void)MPI_Wait(&request, IGNORE)) : (give(1, 0), give(1, 0));
}

static void allowed(void) {
  MPI_Datatype mixed = pair(MPI_INT, MPI_DOUBLE), three, gaps;
  MPI_Type_contiguous(3, mixed, &three), MPI_Type_commit(&three);
  MPI_Type_vector(4, 1, 2, MPI_INT, &gaps), MPI_Type_commit(&gaps);
  trade(1, three, 5, mixed), trade(2, mixed, 1, three), trade(1, MPI_INT, 1, mixed), trade(1, gaps, 2, MPI_2INT), trade(0, MPI_DOUBLE, 1, MPI_CHAR);
  trade(3, MPI_DOUBLE_INT, 3, pair(MPI_DOUBLE, MPI_INT)), trade(2, mixed, 24, MPI_PACKED), trade(24, MPI_PACKED, 2, mixed);
  MPI_Bcast(in, rank ? 6 : 2, rank ? mixed : three, 0, WORLD), MPI_Bcast(in, 0, rank ? MPI_INT : MPI_DOUBLE, 0, WORLD);
  MPI_Allgather(in, 1, gaps, out, 4, MPI_INT, WORLD), MPI_Gather(in, 3, mixed, out, 1, three, 0, WORLD);
  MPI_Allgatherv(in, 4, MPI_INT, out, rank ? (int[]){1, 1} : (int[]){4, 4}, (int[]){0, 4}, rank ? gaps : MPI_INT, WORLD);
  MPI_Sendrecv(in, 1, gaps, next, 0, ints + 1, 1, gaps, previous, 0, WORLD, IGNORE);
  MPI_Sendrecv(in, 1, MPI_INT, rank ? MPI_PROC_NULL : 1, 0, in, 1, MPI_INT, rank ? 0 : MPI_PROC_NULL, 0, WORLD, IGNORE);
  MPI_Reduce(in, rank ? in : out, 1, MPI_INT, MPI_SUM, 0, WORLD);
  MPI_Request request;
  MPI_Isend(in, 1, MPI_INT, next, 0, WORLD, &request), MPI_Request_free(&request), take(previous, 0);
  MPI_Recv_init(out, 1, MPI_INT, 0, 0, WORLD, &request);
}

int main(int argc, char **argv) {
  int level;
  MPI_Init_thread(&argc, &argv, getenv("THREADS") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  MPI_Comm_rank(WORLD, &rank), MPI_Comm_size(WORLD, &ranks);
  next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  deadlocks(argc, argv), slow_but_right(argc, argv), mismatches(argc, argv);
  SCENARIO("allowed") allowed();
  return MPI_Finalize(); // finalize
}
