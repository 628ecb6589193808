#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

#include "foreign.h"

// Every argument of the MPI calls that we make is an integer or a pointer, and a function ignores those that it
// does not take. So one type of function serves them all.
typedef word short_function(word, word, word, word, word, word, word, word, word, word);
typedef word long_function(word, word, word, word, word, word, word, word, word, word, word, word, word);

word site_call(word f, word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9) {
  return ((short_function *)f)(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9);
}

word site_call_long(word f, word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9,
                    word a10, word a11, word a12) {
  return ((long_function *)f)(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12);
}

// The error is read here because it belongs to the thread and to the latest call.
struct opened site_open(const char *path, int flags) {
  void *library = dlopen(path, RTLD_LAZY | flags);
  return (struct opened){.library = (word)library, .error = dlerror()};
}

// The program's copy comes first: if it links Open MPI, the library's own ompi_mpi_comm_world is dead.
word site_symbol(word library, const char *name) {
  void *symbol = dlsym(RTLD_DEFAULT, name);
  if (!symbol && library) symbol = dlsym((void *)library, name);
  return (word)symbol;
}

word site_symbol_in(word library, const char *name) { return (word)dlsym((void *)library, name); }

const char *site_file_of(word symbol) {
  Dl_info found;
  return dladdr((void *)symbol, &found) ? found.dli_fname : NULL;
}

struct needs {
  const char **pairs;
  int count, most;
};

static int add_needs(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct needs *needs = data;
  const ElfW(Dyn) *dynamic = NULL;
  for (int i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC) dynamic = (void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
  if (!dynamic) return 0;

  ElfW(Addr) strings = 0;
  for (const ElfW(Dyn) *entry = dynamic; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
  // The loader has relocated this address, unless the section is read-only.
  if (strings < object->dlpi_addr) strings += object->dlpi_addr;

  for (const ElfW(Dyn) *entry = dynamic; entry->d_tag != DT_NULL && needs->count < needs->most; entry++) {
    if (entry->d_tag != DT_NEEDED) continue;
    needs->pairs[2 * needs->count] = object->dlpi_name;
    needs->pairs[2 * needs->count + 1] = (const char *)strings + entry->d_un.d_val;
    needs->count++;
  }
  return 0;
}

int site_list_needs(const char **pairs, int most) {
  struct needs needs = {.pairs = pairs, .most = most};
  dl_iterate_phdr(add_needs, &needs);
  return needs.count;
}

extern void rykgo_site_combine(word in, word inout, int count, word datatype);
extern void rykgo_site_farewell(void);

static void combine(void *in, void *inout, int *count, void *datatype) {
  rykgo_site_combine((word)in, (word)inout, *count, (word)datatype);
}

// An attribute's delete callback, which has no use for its arguments.
static int say_farewell(void) {
  rykgo_site_farewell();
  return 0;
}

static int copy_nothing(word comm, word keyval, word extra, word in, word out, int *flag) {
  (void)comm, (void)keyval, (void)extra, (void)in, (void)out;
  *flag = 0;
  return 0;
}

word site_combiner(void) { return (word)combine; }

word site_farewell(void) { return (word)say_farewell; }

word site_copy_nothing(void) { return (word)copy_nothing; }
