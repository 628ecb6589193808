// Converts integer constants, error codes, attribute keys and texts.
#include <string.h>

#include "layer.h"

static const struct pair *with_theirs(const struct family *family, int theirs) {
  for (int i = 0; i < family->count; i++) {
    if (family->pairs[i].theirs == theirs) return &family->pairs[i];
  }
  return NULL;
}

static const struct pair *with_ours(const struct family *family, int ours) {
  for (int i = 0; i < family->count; i++) {
    if (family->pairs[i].ours == ours) return &family->pairs[i];
  }
  return NULL;
}

// Any other value stays as it is, unless it would pass for a constant of ours. It then takes the place that their
// constant has left, so the conversion is a permutation.
int our_constant(const struct family *family, int theirs) {
  const struct pair *pair = with_theirs(family, theirs);
  if (pair) return pair->ours;
  int value = theirs;
  while ((pair = with_ours(family, value))) value = pair->theirs;
  return value;
}

int their_constant(const struct family *family, int ours) {
  const struct pair *pair = with_ours(family, ours);
  if (pair) return pair->theirs;
  int value = ours;
  while ((pair = with_theirs(family, value))) value = pair->ours;
  return value;
}

int our_bits(const struct family *family, int theirs) {
  enum { no_such_bit = 1 << 30 };
  int ours = 0;
  for (const struct pair *bit = family->pairs; bit < family->pairs + family->count; bit++) {
    if (theirs & bit->theirs) ours |= bit->ours;
    theirs &= ~bit->theirs;
  }
  return theirs ? ours | no_such_bit : ours;
}

int their_bits(const struct family *family, int ours) {
  int theirs = 0;
  for (const struct pair *bit = family->pairs; bit < family->pairs + family->count; bit++) {
    if (ours & bit->ours) theirs |= bit->theirs;
  }
  return theirs;
}

// The codes that a program adds follow the last predefined one, in both ABIs.
int our_code(int theirs) {
  const struct pair *pair = with_theirs(&code_family, theirs);
  if (pair) return pair->ours;
  if (is_vendor_class(theirs)) return RYK_ERR_UNKNOWN;
  bool is_added = theirs > THEIR_ERR_LASTCODE && theirs - THEIR_ERR_LASTCODE < INT_MAX - RYK_ERR_LASTCODE;
  if (is_added) return theirs - THEIR_ERR_LASTCODE + RYK_ERR_LASTCODE;
  return theirs > 0 ? -theirs : theirs;
}

int their_failure(int ours) {
  const struct pair *pair = with_ours(&code_family, ours);
  if (pair) return pair->theirs;
  if (ours > RYK_ERR_LASTCODE) return ours - RYK_ERR_LASTCODE + THEIR_ERR_LASTCODE;
  if (ours < 0) return -ours;
  // Their ABI lacks the class. Before MPI 4.1, a wrong error handler was a wrong argument.
  return their_failure(ours == RYK_ERR_ERRHANDLER ? RYK_ERR_ARG : RYK_ERR_OTHER);
}

// The library's own keys are above this, and every predefined key of Open MPI's is below it.
enum { first_made_key = 1 << 24 };

int our_keyval(int theirs) {
  if (flip_integer(theirs) >= first_made_key) return flip_integer(theirs);
  const struct pair *pair = with_theirs(&keyval_family, theirs);
  return pair ? pair->ours : RYK_KEYVAL_INVALID;
}

int their_keyval(int ours) {
  return ours >= first_made_key ? flip_integer(ours) : their_constant(&keyval_family, ours);
}

// core/base/abi knows this as BlockOfNineteen.
enum { block_of_nineteen = INT_MIN + 19 };

int our_block_size(int theirs) {
  if (theirs == THEIR_DISTRIBUTE_DFLT_DARG) return RYK_DISTRIBUTE_DFLT_DARG;
  return theirs == RYK_DISTRIBUTE_DFLT_DARG ? block_of_nineteen : theirs;
}

static int their_block_size(int ours) {
  if (ours == RYK_DISTRIBUTE_DFLT_DARG) return THEIR_DISTRIBUTE_DFLT_DARG;
  return ours == block_of_nineteen ? 19 : ours;
}

void limit_version(int *version, int *subversion) {
  bool is_newer = *version > newest_version || (*version == newest_version && *subversion > newest_subversion);
  if (!is_newer) return;
  *version = newest_version;
  *subversion = newest_subversion;
}

void convert_detached_buffer(void *address) {
  void **buffer = address;
  if (*buffer == RYK_BUFFER_AUTOMATIC) *buffer = THEIR_BUFFER_AUTOMATIC;
}

// Fortran gets a predefined attribute's value, and C gets a pointer to it that must stay valid.
void convert_attribute(enum language language, int their_key, void *value) {
  static int last_code;
  const struct family *family;
  switch (our_keyval(their_key)) {
    case RYK_HOST:
    case RYK_IO:
      family = &rank_family;
      break;
    case RYK_WIN_CREATE_FLAVOR:
      family = &flavor_family;
      break;
    case RYK_WIN_MODEL:
      family = &model_family;
      break;
    case RYK_LASTUSEDCODE:
      family = NULL;
      break;
    default:
      return;
  }

  int ours = language == in_c ? **(int **)value : *(ryk_aint *)value;
  const int *theirs = &last_code;
  if (family) {
    const struct pair *pair = with_ours(family, ours);
    if (!pair) return;
    theirs = &pair->theirs;
  } else {
    last_code = their_code(ours);
  }
  if (language == in_c) {
    *(const int **)value = theirs;
  } else {
    *(ryk_aint *)value = *theirs;
  }
}

// In both forms of a constructor, the order is the last integer. Before it, darray has three lists.
void convert_contents(ryk_datatype datatype, int integers[]) {
  ryk_count count, addresses, large_counts, datatypes;
  int combiner;
  ryk_type_get_envelope_c(datatype, &count, &addresses, &large_counts, &datatypes, &combiner);
  if (combiner != RYK_COMBINER_SUBARRAY && combiner != RYK_COMBINER_DARRAY) return;
  int *order = &integers[count - 1];
  *order = their_order(*order);
  if (combiner != RYK_COMBINER_DARRAY) return;

  int dimensions = integers[2];
  int *distributions = order - 3 * dimensions;
  int *arguments = order - 2 * dimensions;
  for (int i = 0; i < dimensions; i++) {
    distributions[i] = their_distribution(distributions[i]);
    arguments[i] = their_block_size(arguments[i]);
  }
}

void store_text(char *theirs, int room, const long_text ours, int *length) {
  int kept = strnlen(ours, room - 1);
  memcpy(theirs, ours, kept);
  theirs[kept] = '\0';
  if (length) *length = kept;
}
