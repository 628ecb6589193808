// MPI 5's names for the conversions of handles, which the table has under their older names.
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
