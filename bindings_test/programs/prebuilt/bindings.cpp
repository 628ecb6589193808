// MPI's old C++ bindings, whose library stays the real MPI's and runs on the layer.
#include <mpi.h>

#include <cstdio>

static void keep_larger(const void *in, void *inout, int count, const MPI::Datatype &) {
  for (int i = 0; i < count; i++) {
    int &kept = static_cast<int *>(inout)[i];
    if (static_cast<const int *>(in)[i] > kept) kept = static_cast<const int *>(in)[i];
  }
}

static void throw_code(MPI_Comm *, int *code, ...) { throw *code; }

// An exception leaves an error handler through the layer's frames.
static bool catches_error(MPI_Comm comm) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(throw_code, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Errhandler_free(&handler);
  try {
    MPI_Bcast(&handler, 1, MPI_BYTE, 1000, comm);
  } catch (int code) {
    return code == MPI_ERR_ROOT;
  }
  return false;
}

int main(int argc, char **argv) {
  MPI::Init(argc, argv);
  MPI::Intracomm comm = MPI::COMM_WORLD.Dup();
  int rank = comm.Get_rank();
  int largest = -1;
  MPI::Op larger;
  larger.Init(keep_larger, true);
  comm.Allreduce(&rank, &largest, 1, MPI::INT, larger);
  bool caught = catches_error(comm);
  if (rank == 0 && caught && largest > 0 && largest == comm.Get_size() - 1) std::puts("correct");
  larger.Free();
  comm.Free();
  MPI::Finalize();
}
