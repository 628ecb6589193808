// Handles the buffers that Fortran passes with their descriptors, and which may have gaps.
#include <limits.h>

#include "fortran.h"

// core/base/abi knows this as SectionWithGaps.
static void *const with_gaps = (void *)3;

void *ryk_f_contiguous(const void *descriptor) {
  struct descriptor room;
  const struct descriptor *array = standard_descriptor(descriptor, &room);
  return has_gaps(array) ? with_gaps : ryk_f_buffer_of(array->base);
}

struct section ryk_f_section_of(const void *descriptor, MPI_Count count, MPI_Datatype datatype) {
  struct section as_given = {.base = ryk_f_contiguous(descriptor), .count = count, .datatype = datatype};
  if (as_given.base != with_gaps || count < 0 || count > INT_MAX) return as_given;

  struct descriptor room;
  const struct descriptor *array = standard_descriptor(descriptor, &room);
  MPI_Datatype made = MPI_DATATYPE_NULL;
  ryk_private_type_of_section(count, datatype, array->item_size, array->rank, &array->dimensions[0].lower, &made);
  if (made == MPI_DATATYPE_NULL) return as_given;
  return (struct section){.base = array->base, .count = 1, .datatype = made, .made = true};
}

void ryk_f_forget(struct section *section) {
  if (section->made) ryk_type_free(&section->datatype);
}

void ryk_f_see_items(const void *buffer, const void *in_place, bool has_items, int datatype, int combines,
                     const char *call) {
  const void *base = ryk_f_buffer_of(BASE(buffer));
  const void *checked = base == MPI_IN_PLACE ? in_place : buffer;
  if (base != MPI_BOTTOM && checked) ryk_private_see_items(checked, has_items, datatype, combines, call);
}
