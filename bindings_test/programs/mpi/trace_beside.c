// Spans in a program whose MPI is the site's, and which never starts ours.
#include <mpi.h>
#include <rankyoke.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  ryk_trace_start(argv[1]);
  ryk_trace_begin("barrier");
  MPI_Barrier(MPI_COMM_WORLD);
  ryk_trace_end();
  return MPI_Finalize();
}
