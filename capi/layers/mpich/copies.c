// MPICH's mpi_f08 passes a section to a blocking call as it is, where other bindings have the compiler copy it.
#include <stdlib.h>
#include <string.h>

#include "../fortran.h"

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
struct copy copy_in(const void *descriptor) {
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

void copy_out(struct copy *copy, bool written) {
  if (!copy->original) return;
  struct descriptor room;
  const struct descriptor *array = standard_descriptor(copy->original, &room);
  if (written) move_items(array, array->rank, array->base, copy->base, from_copy);
  free(copy->base);
}
