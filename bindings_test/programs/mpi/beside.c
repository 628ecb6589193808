// A program with its own MPI, which hands communicators to Rankyoke.
#include <mpi.h>
#include <rankyoke.h>
#include <unistd.h>

#include "../scenario.h"

static int rank, size;

// Only the odd ranks ever call the library. The program's wildcard receive must get none of its messages.
static void subset(void) {
  MPI_Comm odd;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2 ? 0 : MPI_UNDEFINED, 0, &odd);
  for (int turn = 0; turn < 40 && rank % 2; turn++) {
    MPI_Request anything;
    ryk_comm ours;
    int stray, matched, count = 1;
    MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, odd, &anything);
    if (turn % 2) {
      ryk_comm_from_mpi(odd, &ours);
    } else {
      ryk_comm_from_mpi_fint(MPI_Comm_c2f(odd), &ours);
    }
    ryk_sendrecv_replace(&count, 1, RYK_INT, rank / 2, 0, rank / 2, 0, ours, RYK_STATUS_IGNORE);
    ryk_allreduce(RYK_IN_PLACE, &count, 1, RYK_INT, RYK_SUM, ours);
    ryk_comm_free(&ours);
    MPI_Test(&anything, &matched, MPI_STATUS_IGNORE);
    CHECK(count == size / 2 && !matched);
    MPI_Cancel(&anything);
    MPI_Wait(&anything, MPI_STATUS_IGNORE);
  }
}

// Rank 1 reaches our barrier only once rank 0's MPI, which we must keep moving, has answered its message.
static void progress(void) {
  static char large[8 << 20];
  MPI_Request request = MPI_REQUEST_NULL;
  ryk_init(NULL, NULL);
  ryk_barrier(RYK_COMM_WORLD);
  if (rank == 0) MPI_Irecv(large, sizeof large, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
  if (rank == 1) MPI_Ssend(large, sizeof large, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  ryk_barrier(RYK_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  ryk_finalize();
  int finalized;
  MPI_Finalized(&finalized);
  CHECK(!finalized);
}

int main(int argc, char **argv) {
  ryk_comm ours;
  SCENARIO("too-early") ryk_comm_from_mpi(MPI_COMM_WORLD, &ours);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  SCENARIO("subset") subset();
  SCENARIO("progress") progress();
  SCENARIO("no-world") {
    ryk_comm_from_mpi(MPI_COMM_WORLD, &ours);
    ryk_barrier(RYK_COMM_WORLD);
  }
  SCENARIO("nodes") {
    ryk_placement me;
    ryk_bind_mpi(MPI_COMM_WORLD, &me);
    printf("%d on %s: node %d of %d, local %d of %d\n", rank, me.host, me.node, me.num_nodes, me.local_rank,
           me.local_size);
  }
  CHECK(scenarios_run > 0);
  MPI_Barrier(MPI_COMM_WORLD);
  usleep(200000);  // or MPICH 4.0 over TCP may hang in finalize
  return MPI_Finalize();
}
