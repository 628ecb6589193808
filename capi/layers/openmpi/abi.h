// What the code of the layers must know of Open MPI's ABI, beside its tables.
#pragma once

#include "abi_gen.h"

// This is the version of the standard that the newest mpi.h of this ABI has.
enum { newest_version = 3, newest_subversion = 1 };

// These run from MPI_ERR_PROC_FAILED to MPI_ERR_REVOKED.
enum { first_vendor_class = 75, last_vendor_class = 77 };

// A handle is a pointer in C, and a small integer in Fortran.
typedef intptr_t handle_t;
enum { fortran_handles_differ = true };

// A handle that the library makes is odd, which the address of a predefined object never is.
static inline intptr_t made_handle(intptr_t ours) { return ours * 2 + 1; }
static inline bool is_made(intptr_t theirs) { return theirs & 1; }
static inline intptr_t unmade_handle(intptr_t theirs) { return theirs >> 1; }

// This turns a handle or a key that the library has made into a Fortran integer, and back. Ours are above theirs.
static inline int flip_integer(int value) { return value; }

// Open MPI's Fortran bindings call the PMPI_ names, so a profiler that has both languages counts a call once.
#define C_PREFIX "P"

// The C++ bindings make an operation of a function of theirs, whose fifth argument is the program's.
static inline void call_cxx_operation(void *function, void *added, void *in, void *inout, int *count, void *datatype) {
  ((void (*)(void *, void *, int *, void *, void *))function)(in, inout, count, datatype, added);
}
