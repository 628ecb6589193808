// What every layer says about itself. It is compiled for the standard ABI too, which converts nothing.
#ifdef RYK_STANDARD_ABI
#include "../private_gen.h"
#include "export.h"

typedef ryk_info handle_t;
static handle_t their_handle(ryk_info ours) { return ours; }
static int their_code(int ours) { return ours; }
enum { abi_major = 1, abi_minor = 0 };
#else
#include "layer.h"

// This is the answer of an MPI that has an ABI of its own.
enum { abi_major = -1, abi_minor = -1 };
#endif

// The library tells a layer from a real MPI by this symbol.
EXPORTED const char ryk_abi_layer[] = "Rankyoke";

// mpi4py and others choose their code by this.
PROFILED(int, MPI_Abi_get_version, int *major, int *minor) {
  *major = abi_major;
  *minor = abi_minor;
  return RYK_SUCCESS;
}

PROFILED(int, MPI_Abi_get_info, handle_t *info) {
  static const char *const keys[] = {"mpi_aint_size", "mpi_count_size", "mpi_offset_size"};
  ryk_info made = RYK_INFO_NULL;
  int code = ryk_info_create(&made);
  for (size_t i = 0; code == RYK_SUCCESS && i < sizeof keys / sizeof *keys; i++) {
    code = ryk_info_set(made, keys[i], "8");
  }
  *info = their_handle(made);
  return their_code(code);
}

// The standard gives this answer to an MPI that does not know the program's Fortran compiler.
PROFILED(int, MPI_Abi_get_fortran_info, handle_t *info) {
  *info = their_handle(RYK_INFO_NULL);
  return RYK_SUCCESS;
}
