// The constants of our Fortran bindings that are recognised by their addresses.
#include "fortran.h"

// These are the common blocks of mpif.h and the variables of mpi_f08.
// They are visible, so that a program and its libraries share them.
#define SHARED __attribute__((common, visibility("default"), aligned(16)))
SHARED struct {
  int bottom, in_place, unweighted, weights_empty;
  MPI_Status status_ignore, statuses_ignore;
} ryk_mpi_addresses_;
SHARED int ryk_mpi_automatic_, ryk_mpi_no_codes_;
SHARED int ryk_f08_bottom, ryk_f08_in_place, ryk_f08_unweighted, ryk_f08_automatic, ryk_f08_no_codes;
SHARED MPI_Status ryk_f08_status_ignore, ryk_f08_statuses_ignore;

MPI_Fint *MPI_F_STATUS_IGNORE = (MPI_Fint *)&ryk_mpi_addresses_.status_ignore;
MPI_Fint *MPI_F_STATUSES_IGNORE = (MPI_Fint *)&ryk_mpi_addresses_.statuses_ignore;
MPI_F08_status *MPI_F08_STATUS_IGNORE = &ryk_f08_status_ignore;
MPI_F08_status *MPI_F08_STATUSES_IGNORE = &ryk_f08_statuses_ignore;

#define IS(address, name) ((address) == &ryk_mpi_addresses_.name || (address) == &ryk_f08_##name)

void *ryk_f_buffer_of(void *address) {
  if (IS(address, in_place)) return MPI_IN_PLACE;
  if (IS(address, bottom)) return MPI_BOTTOM;
  if (address == &ryk_mpi_automatic_ || address == &ryk_f08_automatic) return MPI_BUFFER_AUTOMATIC;
  return address;
}

void *ryk_f_status_of(void *address) {
  return IS(address, status_ignore) || IS(address, statuses_ignore) ? MPI_STATUS_IGNORE : address;
}

void *ryk_f_weights_of(void *address) { return IS(address, unweighted) ? MPI_UNWEIGHTED : address; }

void *ryk_f_codes_of(void *address) {
  return address == &ryk_mpi_no_codes_ || address == &ryk_f08_no_codes ? MPI_ERRCODES_IGNORE : address;
}
