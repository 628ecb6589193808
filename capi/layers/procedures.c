// The Fortran procedures that stand for no C call are those of our own bindings, here under their other names too.
// A file can alias only what it defines, so it includes them.
#define RYK_EXPORT_NAMES
#include "../standard/procedures.c"
#include "export.h"

// mpi_f08 has each predefined callback in a module, in both ABIs.
#define CALLBACK(lower, upper)                                 \
  ALIAS_NAMED(#lower, #lower "_");                             \
  ALIAS_NAMED(#lower "__", #lower "_");                        \
  ALIAS_NAMED(#upper, #lower "_");                             \
  ALIAS_NAMED("p" #lower "_", #lower "_");                     \
  ALIAS_NAMED("__mpi_f08_callbacks_MOD_" #lower, #lower "_")

CALLBACK(mpi_null_copy_fn, MPI_NULL_COPY_FN);
CALLBACK(mpi_comm_null_copy_fn, MPI_COMM_NULL_COPY_FN);
CALLBACK(mpi_type_null_copy_fn, MPI_TYPE_NULL_COPY_FN);
CALLBACK(mpi_win_null_copy_fn, MPI_WIN_NULL_COPY_FN);
CALLBACK(mpi_dup_fn, MPI_DUP_FN);
CALLBACK(mpi_comm_dup_fn, MPI_COMM_DUP_FN);
CALLBACK(mpi_type_dup_fn, MPI_TYPE_DUP_FN);
CALLBACK(mpi_win_dup_fn, MPI_WIN_DUP_FN);
CALLBACK(mpi_null_delete_fn, MPI_NULL_DELETE_FN);
CALLBACK(mpi_comm_null_delete_fn, MPI_COMM_NULL_DELETE_FN);
CALLBACK(mpi_type_null_delete_fn, MPI_TYPE_NULL_DELETE_FN);
CALLBACK(mpi_win_null_delete_fn, MPI_WIN_NULL_DELETE_FN);
CALLBACK(mpi_conversion_fn_null, MPI_CONVERSION_FN_NULL);
CALLBACK(mpi_conversion_fn_null_c, MPI_CONVERSION_FN_NULL_C);

CALLBACK(mpi_f_sync_reg, MPI_F_SYNC_REG);
ALIAS(mpi_f_sync_reg_f08_, mpi_f_sync_reg_);
ALIAS(mpi_f_sync_reg_f08ts_, mpi_f_sync_reg_);
ALIAS(pmpi_f_sync_reg_f08_, mpi_f_sync_reg_);
ALIAS(pmpir_f_sync_reg_f08ts_, mpi_f_sync_reg_);
