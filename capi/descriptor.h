#pragma once

#include <stdbool.h>
#include <stdint.h>

// The part of ISO_Fortran_binding.h on which gfortran and flang agree.
struct descriptor {
  void *base;
  intptr_t item_size;
  int version;
  unsigned char rank, compilers_own[3];
  struct {
    intptr_t lower, extent, stride;
  } dimensions[15];
};

// What gfortran 8 passes in its place. Strides count items.
struct old_descriptor {
  void *base;
  intptr_t offset, item_size;
  int version;
  unsigned char rank, type;
  short attribute;
  intptr_t span;
  struct {
    intptr_t stride, lower, upper;
  } dimensions[];
};

// Where a standard descriptor has its type, which is never 0, an old one has the upper half of the item's size.
static inline const struct descriptor *standard_descriptor(const void *given, struct descriptor *room) {
  const struct descriptor *d = given;
  const struct old_descriptor *old = given;
  if (d->compilers_own[0] || d->compilers_own[1]) return d;
  *room = (struct descriptor){old->base, old->item_size, .version = 1, old->rank, {0, old->type}, {{0}}};
  for (int i = 0; i < old->rank; i++) {
    intptr_t extent = old->dimensions[i].upper - old->dimensions[i].lower + 1;
    room->dimensions[i].extent = extent > 0 ? extent : 0;
    room->dimensions[i].stride = old->dimensions[i].stride * old->item_size;
  }
  return room;
}

static inline bool has_gaps(const struct descriptor *d) {
  intptr_t span = d->item_size;
  bool gaps = false;
  for (int i = 0; i < d->rank; i++) {
    gaps |= d->dimensions[i].extent > 1 && d->dimensions[i].stride != span;
    span *= d->dimensions[i].extent;
  }
  return gaps && span > 0;
}

__attribute__((visibility("default"))) int ryk_private_has_gaps(const void *descriptor);
__attribute__((visibility("default"))) void ryk_private_see_items(const void *descriptor, int count, int datatype, int combines, const char *call);
