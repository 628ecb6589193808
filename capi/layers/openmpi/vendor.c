// What programs and Open MPI's own C++ library expect of libmpi.so.40, beyond the standard.
#include "../c_library.h"
#include "../refusal.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

// The predefined callbacks of attributes are functions.

EXPORTED int OMPI_C_MPI_NULL_COPY_FN(handle_t object, int key, void *extra_state, void *in, void **out, int *flag) {
  *flag = false;
  return RYK_SUCCESS;
}
ALIAS(OMPI_C_MPI_COMM_NULL_COPY_FN, OMPI_C_MPI_NULL_COPY_FN);
ALIAS(OMPI_C_MPI_TYPE_NULL_COPY_FN, OMPI_C_MPI_NULL_COPY_FN);
ALIAS(OMPI_C_MPI_WIN_NULL_COPY_FN, OMPI_C_MPI_NULL_COPY_FN);

EXPORTED int OMPI_C_MPI_DUP_FN(handle_t object, int key, void *extra_state, void *in, void **out, int *flag) {
  *out = in;
  *flag = true;
  return RYK_SUCCESS;
}
ALIAS(OMPI_C_MPI_COMM_DUP_FN, OMPI_C_MPI_DUP_FN);
ALIAS(OMPI_C_MPI_TYPE_DUP_FN, OMPI_C_MPI_DUP_FN);
ALIAS(OMPI_C_MPI_WIN_DUP_FN, OMPI_C_MPI_DUP_FN);

EXPORTED int OMPI_C_MPI_NULL_DELETE_FN(handle_t object, int key, void *value, void *extra_state) { return RYK_SUCCESS; }
ALIAS(OMPI_C_MPI_COMM_NULL_DELETE_FN, OMPI_C_MPI_NULL_DELETE_FN);
ALIAS(OMPI_C_MPI_TYPE_NULL_DELETE_FN, OMPI_C_MPI_NULL_DELETE_FN);
ALIAS(OMPI_C_MPI_WIN_NULL_DELETE_FN, OMPI_C_MPI_NULL_DELETE_FN);

EXPORTED int OMPI_Affinity_str(void) { return REFUSE("OMPI_Affinity_str"); }

// These datatypes are in some builds of Open MPI. They are not the library's, so a call reports them.
EXPORTED _Alignas(16) char ompi_mpi_ldblcplex[512], ompi_mpi_c_complex[512], ompi_mpi_unavailable[512];
EXPORTED _Alignas(16) char ompi_mpi_integer16[512], ompi_mpi_real2[512], ompi_mpi_complex4[512];

// The rest is for libmpi_cxx.so.40, which every C++ program of Open MPI 4 loads, and which is the site's own.

EXPORTED _Alignas(16) char ompi_mpi_errors_throw_exceptions[1024];
EXPORTED _Alignas(16) char ompi_errcodes_intern[120], ompi_registered_datareps[64];
EXPORTED int ompi_errcode_intern_lastused;

EXPORTED void ompi_op_set_cxx_callback(handle_t op, void *function) { add_to_last_operation(function); }

EXPORTED void ompi_errhandler_create(void) { refuse_cxx("MPI::Comm::Create_errhandler"); }
ALIAS(ompi_errhandler_invoke, ompi_errhandler_create);

EXPORTED void ompi_attr_create_keyval(void) { refuse_cxx("MPI::Comm::Create_keyval"); }
