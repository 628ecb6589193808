#include <stdint.h>

typedef intptr_t word;

word site_call(word f, word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9);
struct opened {
  word library;
  const char *error;
};
struct opened site_open(const char *path, int only_if_loaded);
word site_symbol(word library, const char *name);
const char *site_file_of(word symbol);
word site_combiner(void);
word site_farewell(void);
word site_copy_nothing(void);
