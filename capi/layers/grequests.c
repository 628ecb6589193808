// Lets the library call the three functions of a generalized request.
#include <stdlib.h>

#include "c_library.h"

struct grequest {
  void *query, *release, *cancel;
  uintptr_t extra_state;
};

struct grequest *new_grequest(void *query, void *release, void *cancel, uintptr_t extra_state) {
  struct grequest *request = malloc(sizeof *request);
  if (!request) ryk_private_refuse("MPI_Grequest_start", "the memory for another request", true);
  *request = (struct grequest){.query = query, .release = release, .cancel = cancel, .extra_state = extra_state};
  return request;
}

void free_grequest(struct grequest *request) { free(request); }

// The program's function gets the status in their form, and the library gets back what it has set.
static status_t status_to_fill(const ryk_status *ours) {
  status_t theirs = {0};
  store_status(&theirs, ours);
  return theirs;
}

static void take_status(ryk_status *ours, const status_t *theirs) {
  load_status(ours, theirs);
  ours->RYK_SOURCE = our_rank(ours->RYK_SOURCE);
  ours->RYK_TAG = our_tag(ours->RYK_TAG);
  ours->RYK_ERROR = our_code(ours->RYK_ERROR);
}

static int query_in_c(struct grequest *request, ryk_status *ours) {
  status_t theirs = status_to_fill(ours);
  int code = ((int (*)(uintptr_t, status_t *))request->query)(request->extra_state, &theirs);
  take_status(ours, &theirs);
  return our_code(code);
}

// This is the last of a request's functions to be called.
static int free_in_c(struct grequest *request) {
  int code = request->release ? ((int (*)(uintptr_t))request->release)(request->extra_state) : RYK_SUCCESS;
  free_grequest(request);
  return our_code(code);
}

static int cancel_in_c(struct grequest *request, int complete) {
  return our_code(((int (*)(uintptr_t, int))request->cancel)(request->extra_state, complete));
}

static void query_in_fortran(struct grequest **state, ryk_status *ours, int *ierror) {
  struct grequest *request = *state;
  status_t theirs = status_to_fill(ours);
  ((void (*)(uintptr_t *, status_t *, int *))request->query)(&request->extra_state, &theirs, ierror);
  take_status(ours, &theirs);
  *ierror = our_code(*ierror);
}

static void free_in_fortran(struct grequest **state, int *ierror) {
  struct grequest *request = *state;
  if (request->release) ((void (*)(uintptr_t *, int *))request->release)(&request->extra_state, ierror);
  free_grequest(request);
  *ierror = our_code(*ierror);
}

static void cancel_in_fortran(struct grequest **state, int *complete, int *ierror) {
  struct grequest *request = *state;
  ((void (*)(uintptr_t *, int *, int *))request->cancel)(&request->extra_state, complete, ierror);
  *ierror = our_code(*ierror);
}

void *our_query_function(enum language language, void *function) {
  if (!function) return NULL;
  return language == in_c ? (void *)query_in_c : (void *)query_in_fortran;
}

void *our_free_function(enum language language, void *function) {
  (void)function;
  return language == in_c ? (void *)free_in_c : (void *)free_in_fortran;
}

void *our_cancel_function(enum language language, void *function) {
  if (!function) return NULL;
  return language == in_c ? (void *)cancel_in_c : (void *)cancel_in_fortran;
}
