// What programs and MPICH's own C++ library expect of libmpi.so.12, beyond the standard.
#include "../c_library.h"

// This is MPI_COMM_DUP_FN and its kin.
EXPORTED int MPIR_Dup_fn(handle_t object, int key, void *extra_state, void *in, void **out, int *flag) {
  (void)object;
  (void)key;
  (void)extra_state;
  *out = in;
  *flag = true;
  return RYK_SUCCESS;
}

PROFILED(int, MPIX_GPU_query_support, int type, int *supported) {
  enum { cuda = 0 };
  *supported = type == cuda && ryk_query_cuda_support();
  return RYK_SUCCESS;
}

EXPORTED void MPII_Op_set_cxx(handle_t op, void *caller) {
  (void)op;
  add_to_last_operation(caller);
}

EXPORTED void MPII_Errhandler_set_cxx(void) { refuse_cxx("MPI::Comm::Create_errhandler"); }

EXPORTED void MPII_Keyval_set_proxy(void) { refuse_cxx("MPI::Comm::Create_keyval"); }

// These are the names that MPICH 3.2 and Intel MPI have for them.
ALIAS(MPIR_Op_set_cxx, MPII_Op_set_cxx);
ALIAS(MPIR_Errhandler_set_cxx, MPII_Errhandler_set_cxx);
ALIAS(MPIR_Keyval_set_proxy, MPII_Keyval_set_proxy);
