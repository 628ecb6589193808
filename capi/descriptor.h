// Fortran's array descriptors. ISO_Fortran_binding.h belongs to one compiler, and the library must serve them all.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { max_rank = 15 };

// The part of the standard's descriptor on which gfortran and flang agree. Strides count bytes.
struct descriptor {
  void *base;
  intptr_t item_size;
  int version;
  unsigned char rank;
  unsigned char compilers_own[3]; // the type and the attributes, in an order of the compiler's
  struct {
    intptr_t lower, extent, stride;
  } dimensions[max_rank];
};

// The version that gfortran writes there.
enum { gfortran_version = 1 };

// What gfortran passes to a procedure that is not bind(c), and release 8 to all. Strides count items.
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

// Gives a descriptor of either form as a standard one, which it builds in room if it has to.
static inline const struct descriptor *standard_descriptor(const void *given, struct descriptor *room) {
  const struct descriptor *standard = given;
  // Where a standard descriptor has its type, which is never 0, an old one has the upper half of the item's size.
  if (standard->compilers_own[0] || standard->compilers_own[1]) return standard;

  const struct old_descriptor *old = given;
  *room = (struct descriptor){
      .base = old->base,
      .item_size = old->item_size,
      .version = gfortran_version,
      .rank = old->rank,
      .compilers_own = {0, old->type},
  };
  for (int i = 0; i < old->rank; i++) {
    intptr_t extent = old->dimensions[i].upper - old->dimensions[i].lower + 1;
    room->dimensions[i].extent = extent > 0 ? extent : 0;
    room->dimensions[i].stride = old->dimensions[i].stride * old->item_size;
  }
  return room;
}

// An empty array has no gaps. Nor has one of assumed size, whose last extent is -1.
static inline bool has_gaps(const struct descriptor *array) {
  intptr_t bytes = array->item_size;
  bool gaps = false;
  for (int i = 0; i < array->rank; i++) {
    if (array->dimensions[i].extent > 1 && array->dimensions[i].stride != bytes) gaps = true;
    bytes *= array->dimensions[i].extent;
  }
  return gaps && bytes > 0;
}

// items.c
#pragma GCC visibility push(default)
int ryk_private_has_gaps(const void *descriptor);
int ryk_private_item_size(const void *descriptor);
void ryk_private_touch(void *descriptor);
void ryk_private_see_items(const void *descriptor, int has_items, int datatype, int combines, const char *call);
#pragma GCC visibility pop
