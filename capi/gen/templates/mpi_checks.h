
/* The checks make macros of the calls' names, and so do PETSc and other libraries. mpicc reads a program's headers,
   and says whether that happens. Without it, the checks are only for a file that includes mpi.h itself. */
#if defined RYK_CHECKED_ && (defined RYK_TYPE_CHECKS || __INCLUDE_LEVEL__ == 1)
#define RYK_CHECKS_MPI_
#if !defined RYK_TYPE_CHECKS && defined __has_include
#if __has_include(<petsclog.h>)
#undef RYK_CHECKS_MPI_
#endif
#endif
#endif
