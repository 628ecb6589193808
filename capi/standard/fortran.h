// How the arguments of MPI's Fortran bindings become C's. Fortran passes every argument by address.
#pragma once

#include <stdbool.h>

#include "../descriptor.h"
#include "names.h"

#define INT(argument) (*(int *)(argument))
#define HANDLE(argument) ((void *)(intptr_t)INT(argument))
// Every form of descriptor starts with the array's address.
#define BASE(descriptor) (*(void *const *)(descriptor))

// In mpi_f08, ierror is optional.
static inline void answer(int *ierror, int code) {
  if (ierror) *ierror = code;
}

// ---- sentinels.c ----

// These give C's constant for the address of Fortran's, such as MPI_IN_PLACE, and any other address as it is.
void *ryk_f_buffer_of(void *address);
void *ryk_f_status_of(void *address);
void *ryk_f_weights_of(void *address);
void *ryk_f_codes_of(void *address);

// ---- fortran.c ----

// Leaves MPI_UNDEFINED as it is.
void ryk_f_count_from_one(int *indices, int count);

// Fortran's texts have no NUL, and blanks after them. One that a call does not write keeps its value.
typedef char text_out[MPI_MAX_LIBRARY_VERSION_STRING];
char *ryk_f_trimmed(char *into, const char *text, size_t length);
char *ryk_f_unwritten(text_out text);
void ryk_f_pad(char *into, size_t length, const text_out text);

// An array of Fortran integers, as C handles or addresses. ryk_f_narrow frees it, and copies it back unless given NULL.
struct wide {
  intptr_t *values;
  MPI_Count count;
  intptr_t few[32];
};
void *ryk_f_widen(struct wide *wide, const int *values, MPI_Count count);
void ryk_f_narrow(struct wide *wide, int *values);

// The lengths of the arrays that have an entry for each peer.
enum peers { all_ranks, incoming, outgoing };
int ryk_f_peers(void *comm, enum peers which);

// ---- sections.c: buffers that mpi_f08 passes with their descriptors ----

// The address of a buffer. The library refuses what this gives for one with gaps.
void *ryk_f_contiguous(const void *descriptor);

// A held buffer with its count and datatype. If it has gaps they are replaced by a datatype that steps over them.
struct section {
  void *base;
  MPI_Count count;
  MPI_Datatype datatype;
  bool made;
};
struct section ryk_f_section_of(const void *descriptor, MPI_Count count, MPI_Datatype datatype);
void ryk_f_forget(struct section *section);

// Has the library check a buffer's items against their datatype. If it is MPI_IN_PLACE, those of in_place are checked.
void ryk_f_see_items(const void *buffer, const void *in_place, bool has_items, int datatype, int combines,
                     const char *call);
