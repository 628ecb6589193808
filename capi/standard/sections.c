// Handles the buffers that Fortran passes with their descriptors, and which may have gaps.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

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

enum direction { to_copy, from_copy };

// Moves the items of an array's first dimensions, which start at items. It returns where the copy continues.
static char *move_items(const struct descriptor *array, int dimensions, char *items, char *copy, enum direction way) {
  if (dimensions == 0) {
    memcpy(way == to_copy ? copy : items, way == to_copy ? items : copy, array->item_size);
    return copy + array->item_size;
  }
  int last = dimensions - 1;
  for (intptr_t i = 0; i < array->dimensions[last].extent; i++) {
    copy = move_items(array, last, items + i * array->dimensions[last].stride, copy, way);
  }
  return copy;
}

// A buffer that is written is copied in too, since the call may fill only a part of it.
// Without memory the call gets NULL, and reports it.
struct copy ryk_f_copy_in(const void *descriptor) {
  struct descriptor room;
  const struct descriptor *array = standard_descriptor(descriptor, &room);
  if (!has_gaps(array)) return (struct copy){.base = ryk_f_buffer_of(array->base)};

  size_t bytes = array->item_size;
  for (int i = 0; i < array->rank; i++) bytes *= array->dimensions[i].extent;
  char *copy = malloc(bytes);
  if (!copy) return (struct copy){.base = NULL};
  move_items(array, array->rank, array->base, copy, to_copy);
  return (struct copy){.base = copy, .original = descriptor};
}

void ryk_f_copy_out(struct copy *copy, bool written) {
  if (!copy->original) return;
  struct descriptor room;
  const struct descriptor *array = standard_descriptor(copy->original, &room);
  if (written) move_items(array, array->rank, array->base, copy->base, from_copy);
  free(copy->base);
}

void ryk_f_see_items(const void *buffer, const void *in_place, bool has_items, int datatype, int combines,
                     const char *call) {
  const struct descriptor *array = buffer;
  const void *base = ryk_f_buffer_of(array->base);
  const void *checked = base == MPI_IN_PLACE ? in_place : buffer;
  if (base != MPI_BOTTOM && checked) ryk_private_see_items(checked, has_items, datatype, combines, call);
}
