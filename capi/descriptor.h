#pragma once

#include <stdint.h>

// The part of ISO_Fortran_binding.h on which gfortran and flang agree.
struct descriptor {
  void *base;
  intptr_t item_size;
  int version;
  unsigned char rank, compilers_own[3];
  struct {
    intptr_t lower, extent, stride;
  } dimensions[];
};

__attribute__((visibility("default"))) void ryk_private_see_items(const void *descriptor, int count, int datatype, int combines, const char *call);
