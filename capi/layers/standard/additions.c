// What MPI 5's standard ABI has beyond the calls of the table.
#include "../../private_gen.h"
#include "../export.h"

// Every handle fits an int.
#define CONVERSIONS(Kind, type)                                                                   \
  PROFILED(int, MPI_##Kind##_toint, type handle) { return (int)(intptr_t)handle; }                \
  PROFILED(type, MPI_##Kind##_fromint, int handle) { return (type)(intptr_t)handle; }

CONVERSIONS(Comm, ryk_comm)
CONVERSIONS(Errhandler, ryk_errhandler)
CONVERSIONS(File, ryk_file)
CONVERSIONS(Group, ryk_group)
CONVERSIONS(Info, ryk_info)
CONVERSIONS(Message, ryk_message)
CONVERSIONS(Op, ryk_op)
CONVERSIONS(Request, ryk_request)
CONVERSIONS(Session, ryk_session)
CONVERSIONS(Type, ryk_datatype)
CONVERSIONS(Win, ryk_win)

PROFILED(int, MPI_Abi_get_info, ryk_info *info) {
  static const char *const keys[] = {"mpi_aint_size", "mpi_count_size", "mpi_offset_size"};
  int code = ryk_info_create(info);
  for (size_t i = 0; code == RYK_SUCCESS && i < sizeof keys / sizeof *keys; i++) code = ryk_info_set(*info, keys[i], "8");
  return code;
}
