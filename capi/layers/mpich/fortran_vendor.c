// What programs and profilers expect of MPICH's Fortran library, beyond the standard's calls.
#include "../fortran.h"

// Profilers read the addresses of the sentinels from these, after calling mpirinitf_ if it is needed.
extern EXPORTED int mpipriv1_[], mpipriv2_[], mpifcmb5_[], mpifcmb9_[];
EXPORTED int MPIR_F_NeedInit;
EXPORTED void *MPIR_F_MPI_BOTTOM = &mpipriv1_[0], *MPIR_F_MPI_IN_PLACE = &mpipriv1_[1];
EXPORTED void *MPIR_F_MPI_UNWEIGHTED = mpifcmb5_, *MPIR_F_MPI_WEIGHTS_EMPTY = mpifcmb9_;
EXPORTED void *MPI_F_ERRCODES_IGNORE = &mpipriv2_[status_words];
EXPORTED void mpirinitf_(void) {}

// In MPICH's mpi_f08 these are procedures of a module.
static __attribute__((used)) void convert_status(const void *from, void *to, int *ierror) {
  answer(ierror, copy_status(from, to));
}
ALIAS(__mpi_f08_types_MOD_mpi_status_f082f, convert_status);
ALIAS(__mpi_f08_types_MOD_mpi_status_f2f08, convert_status);
ALIAS(__mpi_f08_types_MOD_pmpi_status_f082f, convert_status);
ALIAS(__mpi_f08_types_MOD_pmpi_status_f2f08, convert_status);

EXPORTED void __mpi_f08_types_MOD_mpi_sizeof_character(const void *descriptor, int *size, int *ierror) {
  struct descriptor room;
  *size = (int)standard_descriptor(descriptor, &room)->item_size;
  answer(ierror, RYK_SUCCESS);
}
