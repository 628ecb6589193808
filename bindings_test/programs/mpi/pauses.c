// A profiler that pauses now and then before a call, mostly for a quarter of a second and sometimes for much longer.
#include <mpi.h>
#include <time.h>
#include <unistd.h>

#include "../check.h"

static void maybe_pause(void) {
  static uint64_t state;
  if (state == 0) state = (uint64_t)time(NULL) << 20 | getpid();
  uint32_t draw = next_random(&state) % 120;
  if (draw == 0) usleep(1500 * 1000);
  if (draw > 0 && draw < 6) usleep(250 * 1000);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm, MPI_Request *request) {
  maybe_pause();
  return PMPI_Isend(buf, count, type, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Request *request) {
  maybe_pause();
  return PMPI_Irecv(buf, count, type, source, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses) {
  maybe_pause();
  return PMPI_Waitall(count, requests, statuses);
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *made) {
  maybe_pause();
  return PMPI_Comm_split(comm, color, key, made);
}

int MPI_Comm_free(MPI_Comm *comm) {
  maybe_pause();
  return PMPI_Comm_free(comm);
}

// One pause is certain. MPICH 4.0 over TCP may hang if a rank finalizes while another is still in a call.
int MPI_Finalize(void) {
  int rank;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) usleep(400 * 1000);
  PMPI_Barrier(MPI_COMM_WORLD);
  usleep(300 * 1000);
  return PMPI_Finalize();
}
