// What every layer says about itself. It is compiled for the standard ABI too, with RYK_STANDARD_ABI.
#include "../private_gen.h"
#include "export.h"

// The library tells a layer from a real MPI by this symbol.
EXPORTED const char ryk_abi_layer[] = "Rankyoke";

// mpi4py and others choose their code by this answer, which is -1 from an MPI that has an ABI of its own.
PROFILED(int, MPI_Abi_get_version, int *major, int *minor) {
#ifdef RYK_STANDARD_ABI
  *major = 1;
  *minor = 0;
#else
  *major = -1;
  *minor = -1;
#endif
  return RYK_SUCCESS;
}
