// What the code of the layers must know of MPICH's ABI, beside its tables.
#pragma once

#include "abi_gen.h"

// This is the version of the standard that the newest mpi.h of this ABI has.
enum { newest_version = 5, newest_subversion = 0 };

// These run from MPIX_ERR_PROC_FAILED to MPIX_ERR_TIMEOUT.
enum { first_vendor_class = 101, last_vendor_class = 107 };

// A handle is the same int in C and Fortran. Only a file is a pointer.
typedef int handle_t;
enum { fortran_handles_differ = false };

// The handles that the library makes are positive, and some have the values of MPICH's predefined ones. So they are
// inverted. That meets only the five negative pair types, and only in a rank that holds 16 million datatypes.
static inline intptr_t made_handle(intptr_t ours) { return ~ours; }
static inline bool is_made(intptr_t theirs) { return theirs < 0 && (theirs < -0x74000000 || theirs > -0x73fffffc); }
static inline intptr_t unmade_handle(intptr_t theirs) { return ~theirs; }

// This turns a handle or a key that the library has made into a Fortran integer, and back.
static inline int flip_integer(int value) { return ~value; }

// MPICH's Fortran bindings call the MPI_ names, and profilers rely on that.
#define C_PREFIX ""

// The C++ bindings have a function of theirs call a C++ operation.
static inline void call_cxx_operation(void *function, void *added, void *in, void *inout, int *count, void *datatype) {
  ((void (*)(void *, void *, int, int, void *))added)(in, inout, *count, *(int *)datatype, function);
}
