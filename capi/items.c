// Shows Go the type of a Fortran array whose descriptor a module has, the first time that it comes with a datatype.
#include "descriptor.h"
#include "front.h"

// The class of the items that are not numbers.
enum { no_class = 0 };

static int gfortran_class(int type) {
  switch (type) {
  case 1: return RYK_TYPECLASS_INTEGER;
  case 3: return RYK_TYPECLASS_REAL;
  case 4: return RYK_TYPECLASS_COMPLEX;
  }
  return no_class;
}

// flang has a range of codes for each class.
static int flang_class(int type) {
  if (1 <= type && type <= 24) return RYK_TYPECLASS_INTEGER;
  if (25 <= type && type <= 31) return RYK_TYPECLASS_REAL;
  if (32 <= type && type <= 38) return RYK_TYPECLASS_COMPLEX;
  return no_class;
}

static int class_of(const struct descriptor *array) {
  if (array->version == gfortran_version) return gfortran_class(array->compilers_own[1]);
  return flang_class(array->compilers_own[0]);
}

void ryk_private_see_items(const void *descriptor, int has_items, int datatype, int combines, const char *call) {
  // What Go has seen lately, so that a loop of calls crosses into it only once each.
  enum { slots = 61 };
  static uint64_t seen[slots];

  if (!has_items) return;
  struct descriptor room;
  const struct descriptor *array = standard_descriptor(descriptor, &room);
  int class = class_of(array);
  uint64_t key = (uint64_t)datatype << 32 | array->item_size << 16 | class << 1 | combines;
  uint64_t *slot = &seen[key % slots];
  if (__atomic_load_n(slot, __ATOMIC_RELAXED) == key) return;
  ryk_private_check_items(class, array->item_size, (ryk_datatype)(intptr_t)datatype, combines, call);
  __atomic_store_n(slot, key, __ATOMIC_RELAXED);
}

// gfortran 8 has no is_contiguous.
int ryk_private_has_gaps(const void *descriptor) {
  struct descriptor room;
  return has_gaps(standard_descriptor(descriptor, &room));
}

int ryk_private_item_size(const void *descriptor) {
  struct descriptor room;
  return (int)standard_descriptor(descriptor, &room)->item_size;
}

void ryk_private_touch(void *descriptor) { (void)descriptor; }
