// MPI's old C++ bindings, whose library stays the real MPI's and runs on the layer.
#include <mpi.h>

#include <cstdio>

static void keep_larger(const void *in, void *inout, int count, const MPI::Datatype &) {
  for (int i = 0; i < count; i++) {
    int &kept = static_cast<int *>(inout)[i];
    if (static_cast<const int *>(in)[i] > kept) kept = static_cast<const int *>(in)[i];
  }
}

int main(int argc, char **argv) {
  MPI::Init(argc, argv);
  MPI::Intracomm comm = MPI::COMM_WORLD.Dup();
  int rank = comm.Get_rank();
  int largest = -1;
  MPI::Op larger;
  larger.Init(keep_larger, true);
  comm.Allreduce(&rank, &largest, 1, MPI::INT, larger);
  if (rank == 0 && largest > 0 && largest == comm.Get_size() - 1) std::puts("correct");
  larger.Free();
  comm.Free();
  MPI::Finalize();
}
