// A library's header that counts messages as PETSc's does, with macros that have the calls' names.
#include <mpi.h>

static int counted;

#define MPI_Send(buf, count, datatype, dest, tag, comm) (counted++, MPI_Send(buf, count, datatype, dest, tag, comm))
#define MPI_Bcast(buf, count, datatype, root, comm) (counted++, MPI_Bcast(buf, count, datatype, root, comm))
