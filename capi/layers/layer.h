// A layer is a library that a prebuilt program gets in place of its MPI. Each call converts its arguments from
// "their" ABI to ours, calls the ryk_ function, and converts the results.
//
//   - calls_gen.c: the C functions. c_library.h has what they alone use, such as callbacks.
//   - fortran_gen.c, fortran.h: the Fortran library, which calls the C functions.
//   - handles.c, constants.c, statuses.c, arrays.c: the conversions, which both libraries hold.
//   - mpich, openmpi: each ABI's tables and data symbols, and what its vendor adds.
//   - standard: MPI 5's ABI, which is ours and needs no conversion.
//
// This header and the files beside it are compiled once for each ABI, whose folder supplies abi.h.
// A value that is wrong in their ABI becomes one that is wrong in ours, so that the library reports it.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "../private_gen.h"
#include "export.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

// NULL, or a number in place of its address, is passed on for the library to report.
static inline bool is_address(const void *pointer) { return (uintptr_t)pointer >= 4096; }

// A family is the constants that one argument can take, such as the thread levels.
struct pair {
  int theirs, ours;
};
struct family {
  const struct pair *pairs;
  int count;
};

#include "abi.h"

#pragma GCC visibility push(hidden)

// ---- handles.c ----

// A handle that the standard predefines.
struct object {
  enum kind kind;
  int ours, fortran;
  intptr_t theirs;
};
extern const struct object objects[];
extern const int object_count;

// All of our predefined handles are below predefined_end.
enum { predefined_end = 0x400, hash_bits = 10 };

struct slot {
  uintptr_t key;
  void *ours;
};
extern struct slot by_theirs[1 << hash_bits];
extern const struct object *by_ours[predefined_end];

// Kinds start at 1, so no key is 0.
static inline uintptr_t key_of(enum kind kind, intptr_t theirs) { return (uintptr_t)theirs * kind_end + kind; }

static inline size_t first_slot(uintptr_t key) {
  const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return key * golden_ratio >> (64 - hash_bits);
}

__attribute__((cold)) void *search_for_handle(enum kind kind, intptr_t theirs);

// The usual cases are inline, because a call would make its caller save all of its own arguments.
static inline void *our_handle(enum kind kind, intptr_t theirs) {
  if (is_made(theirs)) return (void *)unmade_handle(theirs);
  uintptr_t key = key_of(kind, theirs);
  const struct slot *slot = &by_theirs[first_slot(key)];
  return slot->key == key ? slot->ours : search_for_handle(kind, theirs);
}

static inline const struct object *predefined(const void *ours) {
  return (uintptr_t)ours < predefined_end ? by_ours[(uintptr_t)ours] : NULL;
}

// A predefined handle that their ABI lacks is treated as if it had been made.
static inline intptr_t their_handle(const void *ours) {
  const struct object *object = predefined(ours);
  return object ? object->theirs : made_handle((intptr_t)ours);
}

void *our_fortran_handle(enum kind kind, int fortran);
int their_fortran_handle(const void *ours);

// These are the C handles of Open MPI's predefined Fortran ones, all of which are below the end. 0 is no handle.
enum { fortran_end = 128 };
extern intptr_t theirs_by_fortran[kind_end][fortran_end];

// MPI_Comm_c2f and MPI_Comm_f2c, for any kind.
static inline int handle_to_fortran(enum kind kind, intptr_t theirs) {
  return fortran_handles_differ ? their_fortran_handle(our_handle(kind, theirs)) : (int)theirs;
}
static inline intptr_t handle_from_fortran(enum kind kind, int fortran) {
  if (!fortran_handles_differ) return fortran;
  return (unsigned)fortran < fortran_end ? theirs_by_fortran[kind][fortran] : made_handle(flip_integer(fortran));
}

// The library's results are first given these values, so that what it leaves alone stays as the program had it.
#define UNWRITTEN_HANDLE ((void *)-1)
enum { unwritten = INT_MIN };

// ---- constants.c ----

int our_constant(const struct family *family, int theirs);
int their_constant(const struct family *family, int ours);
int our_bits(const struct family *family, int theirs);
int their_bits(const struct family *family, int ours);
int our_code(int theirs);
int their_failure(int ours);
int our_keyval(int theirs);
int their_keyval(int ours);
int our_block_size(int theirs);

static inline int their_code(int ours) { return ours == RYK_SUCCESS ? ours : their_failure(ours); }

static inline int our_rank(int theirs) {
  if (theirs >= 0) return theirs;
  if (theirs == THEIR_PROC_NULL) return RYK_PROC_NULL;
  return theirs == THEIR_ANY_SOURCE ? RYK_ANY_SOURCE : our_constant(&rank_family, theirs);
}
static inline int their_rank(int ours) { return ours >= 0 ? ours : their_constant(&rank_family, ours); }

// Each of the two values stands for the other.
static inline int our_tag(int theirs) {
  if (theirs == THEIR_ANY_TAG) return RYK_ANY_TAG;
  return theirs == RYK_ANY_TAG ? THEIR_ANY_TAG : theirs;
}
static inline int their_tag(int ours) { return our_tag(ours); }

static inline ryk_offset our_displacement(ryk_offset theirs) {
  if (theirs == THEIR_DISPLACEMENT_CURRENT) return RYK_DISPLACEMENT_CURRENT;
  return theirs == RYK_DISPLACEMENT_CURRENT ? THEIR_DISPLACEMENT_CURRENT : theirs;
}

static inline void *our_buffer(const void *theirs) {
  if (theirs == THEIR_IN_PLACE) return RYK_IN_PLACE;
  return theirs == THEIR_BUFFER_AUTOMATIC ? RYK_BUFFER_AUTOMATIC : (void *)theirs;
}
void convert_detached_buffer(void *address);

static inline void *our_weights(const void *theirs) {
  if (theirs == THEIR_UNWEIGHTED) return RYK_UNWEIGHTED;
  return theirs == THEIR_WEIGHTS_EMPTY ? RYK_WEIGHTS_EMPTY : (void *)theirs;
}

static inline void *our_variable(void *theirs) {
  return theirs == THEIR_T_PVAR_ALL_HANDLES ? RYK_T_PVAR_ALL_HANDLES : theirs;
}

// These convert, in place, the constants that a call has given among other values.
enum language { in_c, in_fortran };
void convert_attribute(enum language language, int their_key, void *value);
void convert_contents(ryk_datatype datatype, int integers[]);

// These are the classes that only their vendor has, such as those of fault tolerance. No call returns one.
static inline bool is_vendor_class(int theirs) { return theirs >= first_vendor_class && theirs <= last_vendor_class; }

// A program chooses its calls by the version, so it must not hear of one whose constants its header lacks.
void limit_version(int *version, int *subversion);

// A text is first written here, because their limit may be lower than ours.
typedef char long_text[RYK_MAX_LIBRARY_VERSION_STRING];
void store_text(char *theirs, int room, const long_text ours, int *length);

// ---- statuses.c ----

// An array of ours stands in for one of theirs during a call. It lies on the stack unless it is long.
struct array {
  void *items;
  int64_t count;
  _Alignas(8) char few[256];
};

typedef struct {
  int words[status_words];
} status_t;

// These return what the library is to get: ours, or its value for a status that is ignored.
ryk_status *load_status(ryk_status *ours, const status_t *theirs);
ryk_status *await_status(ryk_status *ours, const status_t *theirs);
ryk_status *await_statuses(struct array *ours, const status_t *theirs, int64_t count);

// These store only what the library has written.
void store_status(status_t *theirs, const ryk_status *ours);
void store_statuses(status_t *theirs, struct array *ours);

int copy_status(const void *from, void *to);

// ---- arrays.c ----

// Gives NULL if the program did, or if there is no memory. The library reports that.
void *make_array(struct array *array, const void *theirs, int64_t count, size_t item_size);
void free_array(struct array *array);

// A load converts what the program gives, and an await is for an array that the call fills. A store also frees.
void *load_handles(struct array *ours, enum kind kind, const handle_t *theirs, int64_t count);
void *await_handles(struct array *ours, const handle_t *theirs, int64_t count);
void store_handles(handle_t *theirs, struct array *ours);
int *load_integers(struct array *ours, int (*convert)(int), const int *theirs, int64_t count);
int *await_integers(struct array *ours, const int *theirs, int64_t count);
void store_integers(int *theirs, int (*convert)(int), struct array *ours);

#pragma GCC visibility pop
