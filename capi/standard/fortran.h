// How the arguments of MPI's Fortran bindings become C's. Fortran passes every argument by address.
#pragma once

#include <stdbool.h>

#include "../descriptor.h"
#include "names.h"

#define INT(argument) (*(int *)(argument))
#define HANDLE(argument) ((void *)(intptr_t)INT(argument))

static inline void answer(int *ierror, int code) {
  if (ierror) *ierror = code;
}

void *ryk_f_buffer_of(void *address);
void *ryk_f_status_of(void *address);
void *ryk_f_weights_of(void *address);
void ryk_f_count_from_one(int *indices, int count);

// Texts have no NUL, and blanks after them.
typedef char text_out[MPI_MAX_LIBRARY_VERSION_STRING];
char *ryk_f_trimmed(char *into, const char *text, size_t length);
char *ryk_f_unwritten(text_out text);
void ryk_f_pad(char *into, size_t length, const text_out text);

// An array of Fortran integers, as C handles or addresses.
struct wide {
  intptr_t *values, few[32];
  int count;
};
void *ryk_f_widen(struct wide *wide, const int *values, int count);
void ryk_f_narrow(struct wide *wide, int *values);

// The lengths of the arrays that have an entry for each peer.
enum peers { all_ranks, incoming, outgoing };
int ryk_f_peers(void *comm, enum peers which);

// mpi_f08 passes a descriptor for a buffer that a request holds, so that the compiler makes no copy.
struct section {
  void *base;
  MPI_Count count;
  MPI_Datatype datatype;
  bool made;
};
void *ryk_f_contiguous(const void *descriptor);
struct section ryk_f_section_of(const void *descriptor, MPI_Count count, MPI_Datatype datatype);
// A reduction that works in place has its input in the second buffer.
void ryk_f_see_items(const void *descriptor, const void *second, int count, int datatype, int combines, const char *call);
void ryk_f_forget(struct section *section);
