// Converts the Fortran arguments that hold handles in an array, or need one of ours.
#include "fortran.h"

handle_t *c_handles(struct array *array, enum kind kind, int *fortran, int64_t count) {
  handle_t *handles = room_for_c_handles(array, fortran, count);
  for (int64_t i = 0; i < array->count; i++) handles[i] = handle_from_fortran(kind, fortran[i]);
  return handles;
}

handle_t *room_for_c_handles(struct array *array, int *fortran, int64_t count) {
  if (!fortran_handles_differ) {
    array->items = NULL;
    array->count = 0;
    return (void *)fortran;
  }
  handle_t *handles = make_array(array, fortran, count, sizeof *handles);
  for (int64_t i = 0; i < array->count; i++) handles[i] = 0;
  return handles;
}

// No handle of Open MPI's is 0, so that marks one which the call has not written.
void store_fortran_handles(int *fortran, enum kind kind, struct array *array) {
  const handle_t *handles = array->items;
  for (int64_t i = 0; i < array->count; i++) {
    if (handles[i] != 0) fortran[i] = handle_to_fortran(kind, handles[i]);
  }
  free_array(array);
}

int fortran_peers(void *comm, enum peers which) {
  int ours = (int)(intptr_t)our_fortran_handle(comm_kind, INT(comm));
  return ryk_f_peers(&ours, which);
}

struct section their_section_of(const void *descriptor, int64_t count, handle_t datatype) {
  return ryk_f_section_of(descriptor, count, our_handle(datatype_kind, datatype));
}
