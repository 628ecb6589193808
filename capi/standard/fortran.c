// Converts Fortran's special addresses, indices, texts and arrays of handles.
#include <stdlib.h>
#include <string.h>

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

void ryk_f_count_from_one(int *indices, int count) {
  for (int i = 0; i < count; i++) {
    if (indices[i] >= 0) indices[i]++;
  }
}

char *ryk_f_trimmed(char *into, const char *text, size_t length) {
  const char *end = text + length;
  while (text < end && end[-1] == ' ') end--;
  while (text < end && text[0] == ' ') text++;
  memcpy(into, text, end - text);
  into[end - text] = '\0';
  return into;
}

// No text that the library writes starts with this.
enum { no_text = 1 };

char *ryk_f_unwritten(text_out text) {
  text[0] = no_text;
  return text;
}

void ryk_f_pad(char *into, size_t length, const text_out text) {
  if (text[0] == no_text) return;
  memset(into, ' ', length);
  memcpy(into, text, strnlen(text, length));
}

// Without memory the call gets NULL, and reports it.
void *ryk_f_widen(struct wide *wide, const int *values, MPI_Count count) {
  const MPI_Count room = sizeof wide->few / sizeof *wide->few;
  wide->values = count <= room ? wide->few : calloc(count, sizeof *wide->values);
  wide->count = wide->values ? count : 0;
  for (MPI_Count i = 0; i < wide->count; i++) wide->values[i] = values[i];
  return wide->values;
}

void ryk_f_narrow(struct wide *wide, int *values) {
  if (values) {
    for (MPI_Count i = 0; i < wide->count; i++) values[i] = (int)wide->values[i];
  }
  if (wide->values != wide->few) free(wide->values);
}

int ryk_f_peers(void *comm, enum peers which) {
  int counts[3] = {0};
  ryk_private_count_peers(HANDLE(comm), counts);
  return counts[which];
}
