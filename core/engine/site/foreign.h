// Calls into the site's MPI, and its calls back to us.
#include <dlfcn.h>
#include <stdint.h>

// A word holds any argument: an integer, a handle of any ABI, or an address.
typedef intptr_t word;

word site_call(word f, word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9);
word site_call_long(word f, word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9,
                    word a10, word a11, word a12);

struct opened {
  word library;
  const char *error;
};
struct opened site_open(const char *path, int flags);
word site_symbol(word library, const char *name);
word site_symbol_in(word library, const char *name);
const char *site_file_of(word symbol);

// Lists what each loaded object needs, as pairs of strings: its path, and a soname. Returns the number of pairs.
int site_list_needs(const char **pairs, int most);

// These give the addresses of callbacks.
word site_combiner(void);
word site_farewell(void);
word site_copy_nothing(void);
word site_origin(void);
