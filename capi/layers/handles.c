// Converts handles. A predefined one is looked up, and one that the library has made is computed.
// No handle is ever followed, since MPI lets a program pass anything for an argument that its rank does not use.
#include "layer.h"

// None of our predefined handles is below this.
enum { first_predefined = 0x20 };

// Open MPI's handles are addresses that may lie in the executable, so these tables are filled at load.
struct slot by_theirs[1 << hash_bits];
const struct object *by_ours[predefined_end];
intptr_t theirs_by_fortran[kind_end][fortran_end];

// Returns the slot that has a key, or the empty one where it belongs.
static struct slot *slot_for(uintptr_t key) {
  size_t i = first_slot(key);
  while (by_theirs[i].key != key && by_theirs[i].key != 0) i = (i + 1) % COUNT(by_theirs);
  return &by_theirs[i];
}

__attribute__((constructor)) static void fill_tables(void) {
  for (const struct object *object = objects; object < objects + object_count; object++) {
    uintptr_t key = key_of(object->kind, object->theirs);
    *slot_for(key) = (struct slot){.key = key, .ours = (void *)(intptr_t)object->ours};
    by_ours[object->ours] = object;
    if (fortran_handles_differ) theirs_by_fortran[object->kind][object->fortran] = object->theirs;
  }
}

// A handle of another kind is converted, so that the report names it. Any other value must not pass for one of ours.
__attribute__((cold)) static void *wrong_handle(intptr_t theirs) {
  for (int i = 0; i < object_count; i++) {
    if (theirs != 0 && objects[i].theirs == theirs) return (void *)(intptr_t)objects[i].ours;
  }
  bool is_ours_too = theirs >= first_predefined && theirs < predefined_end;
  return (void *)(is_ours_too ? -theirs : theirs);
}

void *search_for_handle(enum kind kind, intptr_t theirs) {
  const struct slot *slot = slot_for(key_of(kind, theirs));
  return slot->key ? slot->ours : wrong_handle(theirs);
}

void *our_fortran_handle(enum kind kind, int fortran) { return our_handle(kind, handle_from_fortran(kind, fortran)); }

int their_fortran_handle(const void *ours) {
  const struct object *object = predefined(ours);
  return object ? object->fortran : flip_integer((int)(intptr_t)ours);
}
