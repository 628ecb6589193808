// Converts arrays of handles and of constants.
#include <stdlib.h>

#include "layer.h"

void *make_array(struct array *array, const void *theirs, int64_t count, size_t item_size) {
  if (!is_address(theirs)) {
    array->items = NULL;
  } else if (count * (int64_t)item_size <= (int64_t)sizeof array->few) {
    array->items = array->few;
  } else {
    array->items = malloc(count * item_size);
  }
  array->count = array->items ? count : 0;
  return array->items;
}

void free_array(struct array *array) {
  if (array->items && array->items != array->few) free(array->items);
}

void *load_handles(struct array *ours, enum kind kind, const handle_t *theirs, int64_t count) {
  void **handles = make_array(ours, theirs, count, sizeof *handles);
  for (int64_t i = 0; i < ours->count; i++) handles[i] = our_handle(kind, theirs[i]);
  return handles;
}

void *await_handles(struct array *ours, const handle_t *theirs, int64_t count) {
  void **handles = make_array(ours, theirs, count, sizeof *handles);
  for (int64_t i = 0; i < ours->count; i++) handles[i] = UNWRITTEN_HANDLE;
  return handles;
}

void store_handles(handle_t *theirs, struct array *ours) {
  void **handles = ours->items;
  for (int64_t i = 0; i < ours->count; i++) {
    if (handles[i] != UNWRITTEN_HANDLE) theirs[i] = their_handle(handles[i]);
  }
  free_array(ours);
}

int *load_integers(struct array *ours, int (*convert)(int), const int *theirs, int64_t count) {
  int *integers = make_array(ours, theirs, count, sizeof *integers);
  for (int64_t i = 0; i < ours->count; i++) integers[i] = convert(theirs[i]);
  return integers;
}

int *await_integers(struct array *ours, const int *theirs, int64_t count) {
  int *integers = make_array(ours, theirs, count, sizeof *integers);
  for (int64_t i = 0; i < ours->count; i++) integers[i] = unwritten;
  return integers;
}

void store_integers(int *theirs, int (*convert)(int), struct array *ours) {
  const int *integers = ours->items;
  for (int64_t i = 0; i < ours->count; i++) {
    if (integers[i] != unwritten) theirs[i] = convert(integers[i]);
  }
  free_array(ours);
}
