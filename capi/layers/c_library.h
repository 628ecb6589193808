// What only the C library of a layer has. Its Fortran library reaches this through the C functions.
#pragma once

#include "layer.h"

#pragma GCC visibility push(hidden)

// ---- common.c ----

// The lengths of the arrays that have an entry for each peer.
enum peers { all_ranks, incoming, outgoing };
int count_peers(ryk_comm comm, enum peers which);

// Tells the library that the next call to start or end it is MPI's, and not one of the program's ryk_ calls.
void announce_mpi_call(void);

// ---- closures.c, keyvals.c, grequests.c ----

// Each gives a function that the library can call, and that calls the program's in their ABI.
void *our_operation(enum language language, void *function);
void *our_error_handler(enum language language, void *function);
void *our_copy_function(enum language language, void *function);
void *our_delete_function(enum language language, void *function);
void *our_query_function(enum language language, void *function);
void *our_free_function(enum language language, void *function);
void *our_cancel_function(enum language language, void *function);

// The C++ bindings add a function to the operation that this thread has just made.
void add_to_last_operation(void *function);

static inline void refuse_cxx(const char *call) {
  ryk_private_refuse(call, "the error handlers and attribute keys of MPI's C++ bindings", true);
}

void note_keyval(int our_key, void *copy, void *delete);

// The extra state that the library gets. It is freed with the request.
struct grequest *new_grequest(void *query, void *release, void *cancel, uintptr_t extra_state);
void free_grequest(struct grequest *request);

#pragma GCC visibility pop
