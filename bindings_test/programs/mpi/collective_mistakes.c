// Mistakes with intercommunicators, persistent collectives and threads, on four ranks.
// The intercommunicator joins ranks 0 and 1 to ranks 2 and 3. A comment marks each line that a report names.
#include <mpi.h>
#include <pthread.h>

#include "../scenario.h"

static int rank, value, result;

// The other ranks never join in, so the first thread to enter stays until the second has.
static void *enter_barrier(void *unused) {
  MPI_Barrier(MPI_COMM_WORLD);
  return unused;
}

static void *open_file(void *unused) {
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  return unused;
}

static void *make_window(void *unused) {
  MPI_Win window;
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  return unused;
}

static void share_a_collective(void *(*call)(void *), MPI_Comm inter) {
  if (rank == 0) {
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, call, NULL) == 0);
    call(NULL);
  }
  MPI_Barrier(inter);
}

int main(int argc, char **argv) {
  int has_threads = argc > 1 && strstr(argv[1], "threads");
  MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &value);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int side = rank / 2;
  int remote_leader = side ? 0 : 2;
  int tag = 0;
  SCENARIO("leaders-tags") tag = side;
  SCENARIO("own-leader") remote_leader = side ? 0 : 1;
  MPI_Comm local, inter;
  MPI_Comm_split(MPI_COMM_WORLD, side, 0, &local);
  MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, remote_leader, tag, &inter);  // create

  MPI_Request request;
  SCENARIO("correct") {
    MPI_Allreduce(&value, &result, 1, MPI_INT, MPI_SUM, inter);
    MPI_Barrier_init(inter, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
  }
  SCENARIO("one-group") {
    if (side == 0) MPI_Allreduce(&value, &result, 1, MPI_INT, MPI_SUM, inter);  // allreduce
  }
  SCENARIO("both-receive") MPI_Recv(&value, 1, MPI_INT, rank % 2, 5, inter, MPI_STATUS_IGNORE);  // receive
  SCENARIO("other-calls") {
    if (side == 0) MPI_Barrier(inter);
    if (side == 1) MPI_Allreduce(&value, &result, 1, MPI_INT, MPI_SUM, inter);
  }
  SCENARIO("no-root") MPI_Bcast(&value, 1, MPI_INT, 0, inter);
  SCENARIO("two-roots") MPI_Bcast(&value, 1, MPI_INT, side ? 0 : MPI_ROOT, inter);
  SCENARIO("other-root") MPI_Bcast(&value, 1, MPI_INT, side ? 1 : rank ? MPI_PROC_NULL : MPI_ROOT, inter);
  SCENARIO("sizes") MPI_Allreduce(&value, &result, side, MPI_INT, MPI_SUM, inter);
  SCENARIO("operations") MPI_Allreduce(&value, &result, 1, MPI_INT, side ? MPI_MAX : MPI_SUM, inter);
  SCENARIO("in-place") MPI_Allreduce(MPI_IN_PLACE, &result, 1, MPI_INT, MPI_SUM, inter);
  SCENARIO("scan") MPI_Scan(&value, &result, 1, MPI_INT, MPI_SUM, inter);
  SCENARIO("world-rank") MPI_Send(&value, 1, MPI_INT, 2, 0, inter);
  SCENARIO("never-started") {
    MPI_Allreduce_init(&value, &result, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    if (rank != 3) MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);  // wait
  }
  SCENARIO("never-completed") {
    MPI_Ibarrier(inter, &request);  // forgotten
    MPI_Barrier(inter);
  }
  SCENARIO("other-init") {
    if (rank == 3) MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    if (rank != 3) MPI_Bcast_init(&value, 1, MPI_INT, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  SCENARIO("threads") share_a_collective(enter_barrier, inter);
  SCENARIO("threads-open") share_a_collective(open_file, inter);
  SCENARIO("threads-window") share_a_collective(make_window, inter);
  CHECK(scenarios_run == 1);
  return MPI_Finalize();
}
