// Converts statuses, which hold a message's length in other words in each ABI.
#include "layer.h"

// These are the words of ryk_internal, as core/base/abi uses them.
enum { low_bytes, high_bytes, cancelled };

// Their source, tag and error are copied as they are, for MPI_Status_get_source and its kin to give back.
ryk_status *load_status(ryk_status *ours, const status_t *theirs) {
  if (!is_address(theirs)) return NULL;
  const int *words = theirs->words;
  *ours = (ryk_status){
      .RYK_SOURCE = words[source_word],
      .RYK_TAG = words[tag_word],
      .RYK_ERROR = words[error_word],
      .ryk_internal[low_bytes] = words[low_count_word],
      .ryk_internal[high_bytes] = (unsigned)words[high_count_word] >> high_count_shift,
      .ryk_internal[cancelled] = words[cancelled_word] & 1,
  };
  return ours;
}

static const ryk_status unwritten_status = {
    .RYK_SOURCE = unwritten,
    .RYK_TAG = unwritten,
    .RYK_ERROR = unwritten,
    .ryk_internal[high_bytes] = unwritten,
    .ryk_internal[cancelled] = unwritten,
};

// MPI_STATUS_IGNORE is 0 or 1.
ryk_status *await_status(ryk_status *ours, const status_t *theirs) {
  if (!is_address(theirs)) return RYK_STATUS_IGNORE;
  *ours = unwritten_status;
  return ours;
}

void store_status(status_t *theirs, const ryk_status *ours) {
  if (!is_address(theirs)) return;
  int *words = theirs->words;
  if (ours->RYK_SOURCE != unwritten) words[source_word] = their_rank(ours->RYK_SOURCE);
  if (ours->RYK_TAG != unwritten) words[tag_word] = their_tag(ours->RYK_TAG);
  if (ours->RYK_ERROR != unwritten) words[error_word] = their_code(ours->RYK_ERROR);

  // In MPICH one word holds both the flag and the high part of the length.
  const int flag_bits = high_count_shift ? 1 : 0;
  if (ours->ryk_internal[high_bytes] != unwritten) {
    words[low_count_word] = ours->ryk_internal[low_bytes];
    words[high_count_word] &= flag_bits;
    words[high_count_word] |= (unsigned)ours->ryk_internal[high_bytes] << high_count_shift;
  }
  if (ours->ryk_internal[cancelled] != unwritten) {
    words[cancelled_word] &= flag_bits ? ~flag_bits : 0;
    words[cancelled_word] |= ours->ryk_internal[cancelled];
  }
}

ryk_status *await_statuses(struct array *ours, const status_t *theirs, int64_t count) {
  ryk_status *statuses = make_array(ours, theirs, count, sizeof *statuses);
  for (int64_t i = 0; i < ours->count; i++) statuses[i] = unwritten_status;
  return statuses;
}

void store_statuses(status_t *theirs, struct array *ours) {
  const ryk_status *statuses = ours->items;
  for (int64_t i = 0; i < ours->count; i++) store_status(&theirs[i], &statuses[i]);
  free_array(ours);
}

// A status has the same words in C and in both of Fortran's forms.
int copy_status(const void *from, void *to) {
  if (!is_address(from) || !is_address(to)) return their_code(ryk_status_c2f(NULL, NULL));
  *(status_t *)to = *(const status_t *)from;
  return RYK_SUCCESS;
}
