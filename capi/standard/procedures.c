// The Fortran procedures that stand for no C call. Most of the callbacks' arguments are unused.
#include "fortran.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define COPY_ARGUMENTS(value) int *object, int *keyval, value *extra_state, value *in, value *out, int *flag, int *ierror

void mpi_null_copy_fn_(COPY_ARGUMENTS(void)) { *flag = 0, *ierror = MPI_SUCCESS; }
WEAK_NAME(mpi_comm_null_copy_fn_, mpi_null_copy_fn_);
WEAK_NAME(mpi_type_null_copy_fn_, mpi_null_copy_fn_);
WEAK_NAME(mpi_win_null_copy_fn_, mpi_null_copy_fn_);

void mpi_dup_fn_(COPY_ARGUMENTS(int)) { *out = *in, *flag = 1, *ierror = MPI_SUCCESS; }

void mpi_comm_dup_fn_(COPY_ARGUMENTS(MPI_Aint)) { *out = *in, *flag = 1, *ierror = MPI_SUCCESS; }
WEAK_NAME(mpi_type_dup_fn_, mpi_comm_dup_fn_);
WEAK_NAME(mpi_win_dup_fn_, mpi_comm_dup_fn_);

void mpi_null_delete_fn_(int *object, int *keyval, void *value, void *extra_state, int *ierror) { *ierror = MPI_SUCCESS; }
WEAK_NAME(mpi_comm_null_delete_fn_, mpi_null_delete_fn_);
WEAK_NAME(mpi_type_null_delete_fn_, mpi_null_delete_fn_);
WEAK_NAME(mpi_win_null_delete_fn_, mpi_null_delete_fn_);

// Its whole effect is that the compiler cannot see into it.
void mpi_f_sync_reg_(void *buffer) {}
