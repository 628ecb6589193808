#include <stdlib.h>
#include <string.h>

#include "fortran.h"

// Fortran's common block and bind(c) variables are these. They are visible, so that a program and its libraries share them.
#define SHARED __attribute__((common, visibility("default"), aligned(16)))
SHARED struct {
  int bottom, in_place, unweighted, weights_empty;
  MPI_Status status_ignore, statuses_ignore;
} ryk_mpi_addresses_;
SHARED int ryk_mpi_automatic_, ryk_f08_automatic;
SHARED int ryk_f08_bottom, ryk_f08_in_place, ryk_f08_unweighted;
SHARED MPI_Status ryk_f08_status_ignore, ryk_f08_statuses_ignore;

#define IS(address, name) (address == &ryk_mpi_addresses_.name || address == &ryk_f08_##name)

void *ryk_f_buffer_of(void *address) {
  if (address == &ryk_mpi_automatic_ || address == &ryk_f08_automatic) return MPI_BUFFER_AUTOMATIC;
  return IS(address, in_place) ? MPI_IN_PLACE : IS(address, bottom) ? MPI_BOTTOM : address;
}

void *ryk_f_status_of(void *address) { return IS(address, status_ignore) || IS(address, statuses_ignore) ? MPI_STATUS_IGNORE : address; }

void *ryk_f_weights_of(void *address) { return IS(address, unweighted) ? MPI_UNWEIGHTED : address; }

void ryk_f_count_from_one(int *indices, int count) {
  for (int i = 0; i < count; i++) indices[i] += indices[i] >= 0;
}

char *ryk_f_trimmed(char *into, const char *text, size_t length) {
  while (length > 0 && text[length - 1] == ' ') length--;
  while (length > 0 && *text == ' ') text++, length--;
  memcpy(into, text, length);
  into[length] = 0;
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
void *ryk_f_widen(struct wide *wide, const int *values, int count) {
  wide->values = count <= (int)(sizeof wide->few / sizeof *wide->few) ? wide->few : malloc(count * sizeof *wide->values);
  wide->count = wide->values ? count : 0;
  for (int i = 0; i < wide->count; i++) wide->values[i] = values[i];
  return wide->values;
}

void ryk_f_narrow(struct wide *wide, int *values) {
  for (int i = 0; values && i < wide->count; i++) values[i] = (int)wide->values[i];
  if (wide->values != wide->few) free(wide->values);
}

int ryk_f_peers(void *comm, enum peers which) {
  int counts[3] = {0};
  ryk_private_count_peers(HANDLE(comm), counts);
  return counts[which];
}

void ryk_f_sizeof(const void *descriptor, int *size, int *ierror) {
  struct descriptor room;
  *size = (int)standard_descriptor(descriptor, &room)->item_size;
  answer(ierror, MPI_SUCCESS);
}

// core/base/abi knows this as SectionWithGaps.
static void *const with_gaps = (void *)3;

void *ryk_f_contiguous(const void *descriptor) {
  struct descriptor room;
  const struct descriptor *d = standard_descriptor(descriptor, &room);
  return has_gaps(d) ? with_gaps : ryk_f_buffer_of(d->base);
}

struct section ryk_f_section_of(const void *descriptor, MPI_Count count, MPI_Datatype datatype) {
  struct descriptor room;
  const struct descriptor *d = standard_descriptor(descriptor, &room);
  struct section section = {ryk_f_contiguous(d), count, datatype, false};
  MPI_Datatype made = MPI_DATATYPE_NULL;
  if (section.base == with_gaps) ryk_private_type_of_section(count, datatype, d->item_size, d->rank, &d->dimensions[0].lower, &made);
  return made == MPI_DATATYPE_NULL ? section : (struct section){d->base, 1, made, true};
}

void ryk_f_forget(struct section *section) {
  if (section->made) ryk_type_free(&section->datatype);
}

void ryk_f_see_items(const void *descriptor, const void *second, int count, int datatype, int combines, const char *call) {
  const void *base = ryk_f_buffer_of(((const struct descriptor *)descriptor)->base);
  if (base == MPI_IN_PLACE) descriptor = second;
  if (base && descriptor) ryk_private_see_items(descriptor, count, datatype, combines, call);
}
