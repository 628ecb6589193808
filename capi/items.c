// Shows Go the type of a Fortran array whose descriptor a module has, the first time that it comes with a datatype.
#include "descriptor.h"
#include "front.h"

// gfortran and flang put the type in different bytes, and number it differently.
static int class_of(const struct descriptor *d) {
  int code = d->compilers_own[d->version == 1];
  if (d->version == 1) return code == 1 ? RYK_TYPECLASS_INTEGER : code == 3 ? RYK_TYPECLASS_REAL : code == 4 ? RYK_TYPECLASS_COMPLEX : 0;
  return code < 1 || code > 38 ? 0 : code <= 24 ? RYK_TYPECLASS_INTEGER : code <= 31 ? RYK_TYPECLASS_REAL : RYK_TYPECLASS_COMPLEX;
}

void ryk_private_see_items(const void *descriptor, int count, int datatype, int combines, const char *call) {
  static uint64_t seen[61];
  struct descriptor room;
  const struct descriptor *d = standard_descriptor(descriptor, &room);
  uint64_t key = (uint64_t)datatype << 32 | d->item_size << 16 | class_of(d) << 1 | combines, *entry = &seen[key % 61];
  if (count == 0 || __atomic_load_n(entry, __ATOMIC_RELAXED) == key) return;
  ryk_private_check_items(class_of(d), d->item_size, (ryk_datatype)(intptr_t)datatype, combines, call);
  __atomic_store_n(entry, key, __ATOMIC_RELAXED);
}

// gfortran 8 has no is_contiguous.
int ryk_private_has_gaps(const void *descriptor) {
  struct descriptor room;
  return has_gaps(standard_descriptor(descriptor, &room));
}
