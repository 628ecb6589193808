// The Fortran procedures that stand for no C call. Most of the callbacks' arguments are unused.
#include "fortran.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

// An attribute's value is an INTEGER in MPI-1's callbacks, and as wide as an address in the later ones.
#define COPY_ARGUMENTS(value) \
  int *object, int *keyval, value *extra_state, value *in, value *out, int *flag, int *ierror

void mpi_null_copy_fn_(COPY_ARGUMENTS(void)) {
  *flag = false;
  *ierror = MPI_SUCCESS;
}
WEAK_NAME(mpi_comm_null_copy_fn_, mpi_null_copy_fn_);
WEAK_NAME(mpi_type_null_copy_fn_, mpi_null_copy_fn_);
WEAK_NAME(mpi_win_null_copy_fn_, mpi_null_copy_fn_);

void mpi_dup_fn_(COPY_ARGUMENTS(int)) {
  *out = *in;
  *flag = true;
  *ierror = MPI_SUCCESS;
}

void mpi_comm_dup_fn_(COPY_ARGUMENTS(MPI_Aint)) {
  *out = *in;
  *flag = true;
  *ierror = MPI_SUCCESS;
}
WEAK_NAME(mpi_type_dup_fn_, mpi_comm_dup_fn_);
WEAK_NAME(mpi_win_dup_fn_, mpi_comm_dup_fn_);

void mpi_null_delete_fn_(int *object, int *keyval, void *value, void *extra_state, int *ierror) {
  *ierror = MPI_SUCCESS;
}
WEAK_NAME(mpi_comm_null_delete_fn_, mpi_null_delete_fn_);
WEAK_NAME(mpi_type_null_delete_fn_, mpi_null_delete_fn_);
WEAK_NAME(mpi_win_null_delete_fn_, mpi_null_delete_fn_);

// A program passes this to MPI_Register_datarep in place of a function. It is never called.
void mpi_conversion_fn_null_(void) {}
WEAK_NAME(mpi_conversion_fn_null_c_, mpi_conversion_fn_null_);

// Its whole effect is that the compiler cannot see into it.
void mpi_f_sync_reg_(void *buffer) {}

// MPI_Sizeof
void ryk_f_sizeof(const void *descriptor, int *size, int *ierror) {
  struct descriptor room;
  *size = (int)standard_descriptor(descriptor, &room)->item_size;
  answer(ierror, MPI_SUCCESS);
}
