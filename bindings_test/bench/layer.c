// What a layer adds to a call. It is built with a real MPI, and makes each call through the layer and as a ryk_ call.
// The calls do as little as they can, so that the difference stands out. layer.sh builds and runs it.
#include <mpi.h>
#include <rankyoke.h>
#include <stdio.h>

void mpi_send_(void *buffer, int *count, MPI_Fint *datatype, int *dest, int *tag, MPI_Fint *comm, int *ierror);

enum { calls_in_a_round = 20000, rounds = 200 };

static int value, other;
static MPI_Fint fortran_int, fortran_world;

static void their_rank(void) { MPI_Comm_rank(MPI_COMM_WORLD, &value); }
static void our_rank(void) { ryk_comm_rank(RYK_COMM_WORLD, &value); }

static void their_send(void) { MPI_Send(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD); }
static void our_send(void) { ryk_send(&value, 1, RYK_INT, RYK_PROC_NULL, 0, RYK_COMM_WORLD); }

static void fortran_send(void) {
  static int one = 1, nobody = MPI_PROC_NULL, tag, ierror;
  mpi_send_(&value, &one, &fortran_int, &nobody, &tag, &fortran_world, &ierror);
}

static void their_allreduce(void) { MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); }
static void our_allreduce(void) { ryk_allreduce(&value, &other, 1, RYK_INT, RYK_SUM, RYK_COMM_WORLD); }

static void their_message(void) {
  MPI_Status status;
  MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  MPI_Recv(&other, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
}

static void our_message(void) {
  ryk_status status;
  ryk_send(&value, 1, RYK_INT, 0, 0, RYK_COMM_WORLD);
  ryk_recv(&other, 1, RYK_INT, RYK_ANY_SOURCE, 0, RYK_COMM_WORLD, &status);
}

static void their_exchange(void) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Irecv(&other, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, statuses);
}

static void our_exchange(void) {
  ryk_request requests[2];
  ryk_status statuses[2];
  ryk_irecv(&other, 1, RYK_INT, 0, 0, RYK_COMM_WORLD, &requests[0]);
  ryk_isend(&value, 1, RYK_INT, 0, 0, RYK_COMM_WORLD, &requests[1]);
  ryk_waitall(2, requests, statuses);
}

static double nanoseconds(void (*step)(void)) {
  double start = MPI_Wtime();
  for (int i = 0; i < calls_in_a_round; i++) step();
  return (MPI_Wtime() - start) * 1e9 / calls_in_a_round;
}

// The two take turns, and each keeps its best round, so that a disturbance counts for neither.
static void compare(const char *name, int calls, void (*theirs)(void), void (*ours)(void)) {
  double through = 1e9, direct = 1e9;
  for (int round = 0; round < rounds; round++) {
    double time = nanoseconds(theirs);
    if (time < through) through = time;
    time = nanoseconds(ours);
    if (time < direct) direct = time;
  }
  printf("| %s | %.1f | %.1f | %.1f |\n", name, direct, through, (through - direct) / calls);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  fortran_int = MPI_Type_c2f(MPI_INT);
  fortran_world = MPI_Comm_c2f(MPI_COMM_WORLD);
  puts("| Calls | Direct, ns | Through the layer, ns | Added to each call, ns |\n|---|--:|--:|--:|");
  compare("`MPI_Comm_rank`", 1, their_rank, our_rank);
  compare("`MPI_Send` to nobody", 1, their_send, our_send);
  compare("The same from Fortran", 1, fortran_send, our_send);
  compare("`MPI_Allreduce`", 1, their_allreduce, our_allreduce);
  compare("`MPI_Send`, `MPI_Recv` with a status", 2, their_message, our_message);
  compare("`MPI_Irecv`, `MPI_Isend`, `MPI_Waitall` with statuses", 3, their_exchange, our_exchange);
  return MPI_Finalize();
}
