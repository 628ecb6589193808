// Lets the library call the functions that copy and delete a program's attributes.
#include <pthread.h>
#include <stdlib.h>

#include "c_library.h"

struct functions {
  void *copy, *delete;
};

// The low bits of a key number its place in the library's table, which a later key takes over.
enum { place_mask = (1 << 24) - 1 };

static struct functions *by_place;
static int places;
static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;

void note_keyval(int our_key, void *copy, void *delete) {
  int place = our_key & place_mask;
  pthread_mutex_lock(&table);
  if (place >= places) {
    places = 2 * place + 16;
    by_place = realloc(by_place, places * sizeof *by_place);
    if (!by_place) ryk_private_refuse("MPI_Comm_create_keyval", "the memory for another key", true);
  }
  by_place[place] = (struct functions){.copy = copy, .delete = delete};
  pthread_mutex_unlock(&table);
}

static struct functions functions_of(int our_key) {
  pthread_mutex_lock(&table);
  struct functions found = by_place[our_key & place_mask];
  pthread_mutex_unlock(&table);
  return found;
}

static int copy_in_c(void *object, int key, void *extra_state, void *in, void *out, int *flag) {
  int (*copy)(intptr_t, int, void *, void *, void *, int *) = functions_of(key).copy;
  return our_code(copy(their_handle(object), their_keyval(key), extra_state, in, out, flag));
}

static int delete_in_c(void *object, int key, void *value, void *extra_state) {
  int (*delete)(intptr_t, int, void *, void *) = functions_of(key).delete;
  return our_code(delete(their_handle(object), their_keyval(key), value, extra_state));
}

static void copy_in_fortran(void **object, int *key, void *extra_state, void *in, void *out, int *flag, int *ierror) {
  void (*copy)(int *, int *, void *, void *, void *, int *, int *) = functions_of(*key).copy;
  int their_object = their_fortran_handle(*object);
  int their_key = their_keyval(*key);
  copy(&their_object, &their_key, extra_state, in, out, flag, ierror);
  *ierror = our_code(*ierror);
}

static void delete_in_fortran(void **object, int *key, void *value, void *extra_state, int *ierror) {
  void (*delete)(int *, int *, void *, void *, int *) = functions_of(*key).delete;
  int their_object = their_fortran_handle(*object);
  int their_key = their_keyval(*key);
  delete(&their_object, &their_key, value, extra_state, ierror);
  *ierror = our_code(*ierror);
}

// NULL is MPI_COMM_NULL_COPY_FN, in MPICH's ABI and in ours.
void *our_copy_function(enum language language, void *function) {
  if (!function) return NULL;
  return language == in_c ? (void *)copy_in_c : (void *)copy_in_fortran;
}

void *our_delete_function(enum language language, void *function) {
  if (!function) return NULL;
  return language == in_c ? (void *)delete_in_c : (void *)delete_in_fortran;
}
