// How a layer's Fortran library turns their Fortran arguments into their C ones. It then calls the layer's C function.
// Texts, indices and array sections are converted as in our own Fortran bindings.
#pragma once

#include "layer.h"
// This comes second, because it hides whatever follows it.
#include "../standard/fortran.h"

// The C function is declared under another name, since our own mpi.h has its name with our types.
#define IN_C_LIBRARY(name) __asm__(C_PREFIX #name)

// These are all the names that compilers give to a procedure of mpif.h. The one with p and one underscore is defined.
#define SPELLINGS(lower, upper, defined) \
  ALIAS_NAMED(#lower, #defined);         \
  ALIAS_NAMED(#lower "__", #defined);    \
  ALIAS_NAMED(#upper, #defined)
#define FORTRAN_NAMES(lower, upper)          \
  ALIAS_NAMED(#lower "_", "p" #lower "_");   \
  SPELLINGS(lower, upper, p##lower##_);      \
  SPELLINGS(p##lower, P##upper, p##lower##_)

// These are the names of a procedure of mpi_f08. MPICH's profiling names start with pmpir_.
#define F08_NAMES(stem, defined)           \
  ALIAS_NAMED("mpi_" #stem, #defined);     \
  ALIAS_NAMED("pmpi_" #stem, #defined);    \
  ALIAS_NAMED("pmpir_" #stem, #defined)

// Where the position of ierror is unknown, the error cannot be returned.
#define REFUSED_IN_FORTRAN(lower, name) \
  EXPORTED void p##lower##_(void) { ryk_private_refuse(#name, "this extension of the program's own MPI", true); }

#define C_HANDLE(kind, argument) handle_from_fortran(kind, INT(argument))

// Fortran's array serves as it is where handles are the same in both languages.
handle_t *c_handles(struct array *array, enum kind kind, int *fortran, int64_t count);
handle_t *room_for_c_handles(struct array *array, int *fortran, int64_t count);
void store_fortran_handles(int *fortran, enum kind kind, struct array *array);

int fortran_peers(void *comm, enum peers which);

// Is ryk_f_section_of, for their datatype.
struct section their_section_of(const void *descriptor, int64_t count, handle_t datatype);

// The buffer of a blocking call. If it has gaps, base is a copy without them.
struct copy {
  void *base;
  const void *original; // its descriptor, or NULL if nothing was copied
};
struct copy copy_in(const void *descriptor);
void copy_out(struct copy *copy, bool written);

// What gfortran keeps about a derived type, for polymorphic variables.
struct vtable {
  int hash;
  size_t size;
  const void *extends, *initial_value, *copy, *finalizer, *deallocator;
};
