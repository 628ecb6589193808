// Finds the program's MPI, its ABI, and the function to which each entry passes its calls.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../elf_object.h"
#include "layer.h"

struct abi abi;

// A handle through which the MPI is reached, if it was opened with dlopen, as under Python.
static void *opened;

void use_library(void *library) { opened = library; }

static bool is_in_layer(const void *address) {
  Dl_info own, other;
  return dladdr((void *)is_in_layer, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

static void *foreign_symbol(void *library, const char *name) {
  void *symbol = dlsym(library, name);
  return symbol && !is_in_layer(symbol) ? symbol : NULL;
}

static void *open_loaded(const char *path) { return dlopen(path, RTLD_LAZY | RTLD_NOLOAD); }

// The object that made a call has the library that it meant among its dependencies.
static void *scope_of(uintptr_t caller) {
  Dl_info object;
  return dladdr((void *)caller, &object) ? open_loaded(object.dli_fname) : NULL;
}

void *mpi_function(const char *symbol) {
  void *found = dlsym(RTLD_NEXT, symbol);
  if (!found && opened) found = foreign_symbol(opened, symbol);
  // The site engine opens the layer after the MPI, so nothing comes next.
  if (!found) found = foreign_symbol(RTLD_DEFAULT, symbol);
  return found;
}

static void find_library(uintptr_t caller) {
  static const char sign[] = "PMPI_Initialized";
  if (mpi_function(sign)) return;
  opened = scope_of(caller);
  for (const char *const *soname = mpi_sonames; *soname && !mpi_function(sign); soname++) opened = open_loaded(*soname);
}

// The program's copy of a variable comes first: if it has one, the library's own is dead.
static void *mpi_variable(const char *name) {
  void *found = dlsym(RTLD_DEFAULT, name);
  return found ? found : mpi_function(name);
}

static const struct abi *detect_abi(void) {
  int (*get_version)(int *, int *) = mpi_function("PMPI_Abi_get_version");
  int major = -1;
  int minor = -1;
  if (get_version) get_version(&major, &minor);
  if (major >= 1) return &standard_abi;
  if (mpi_variable(openmpi_abi.comm_world.symbol)) return &openmpi_abi;
  // Every MPI of this family has the symbol, because mpi.h makes MPI_DUP_FN a name for it.
  return mpi_function("MPIR_Dup_fn") ? &mpich_abi : NULL;
}

// Leaves the ABI zero if it is not one that we know.
void find_abi(uintptr_t caller) {
  find_library(caller);
  const struct abi *found = detect_abi();
  if (!found) return;
  abi = *found;
  struct handle *handles[] = {&abi.comm_world, &abi.comm_self, &abi.comm_null, &abi.request_null, &abi.datatype_null};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) {
    if (handles[i]->symbol) handles[i]->value = (word)mpi_variable(handles[i]->symbol);
  }
}

// Only Open MPI's predefined handles are symbols.
bool is_open_mpi(void) { return abi.comm_world.symbol != NULL; }

void *find_next(struct entry *entry, uintptr_t caller) {
  find_library(caller);
  void *next = mpi_function(entry->symbol);
  void *scope = next ? NULL : scope_of(caller);
  if (scope) next = foreign_symbol(scope, entry->symbol);
  if (!next) {
    // Without the layer, the loader would have ended the program here.
    fprintf(stderr, "rankyoke: error: the program called %s, which its MPI does not have\n", entry->symbol);
    fputs("  remedy: load the MPI that the program was built with\n", stderr);
    _exit(127);
  }
  __atomic_store_n(&entry->next, next, __ATOMIC_RELAXED);
  return next;
}

static bool is_sealed(const struct dl_phdr_info *object, uintptr_t page) {
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &object->dlpi_phdr[i];
    uintptr_t start = (object->dlpi_addr + segment->p_vaddr) & -(uintptr_t)getpagesize();
    uintptr_t end = object->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    if (segment->p_type == PT_GNU_RELRO && page >= start && page + getpagesize() <= end) return true;
  }
  return false;
}

static void clear_slot(const struct dl_phdr_info *object, void **slot) {
  uintptr_t page = (uintptr_t)slot & -(uintptr_t)getpagesize();
  bool sealed = is_sealed(object, page);
  if (sealed && mprotect((void *)page, getpagesize(), PROT_READ | PROT_WRITE) != 0) return;
  *slot = NULL;
  if (sealed) mprotect((void *)page, getpagesize(), PROT_READ);
}

static void hide_in(const struct dl_phdr_info *object, struct elf_object elf) {
  const Elf64_Rela *relocations = elf_table(elf, DT_RELA);
  const Elf64_Sym *symbols = elf_table(elf, DT_SYMTAB);
  const char *names = elf_table(elf, DT_STRTAB);
  size_t count = elf_value(elf, DT_RELASZ) / sizeof *relocations;
  for (size_t i = 0; i < count; i++) {
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
    if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) != STB_WEAK) continue;
    const char *name = names + symbol->st_name;
    void **slot = (void **)(elf.base + relocations[i].r_offset);
    if (strstr(name, "MPI_") && is_in_layer(*slot) && !mpi_function(name)) clear_slot(object, slot);
  }
}

static int hide_in_object(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size;
  (void)unused;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &object->dlpi_phdr[i];
    if (segment->p_type != PT_DYNAMIC) continue;
    const Elf64_Dyn *dynamic = (const Elf64_Dyn *)(object->dlpi_addr + segment->p_vaddr);
    hide_in(object, (struct elf_object){.base = object->dlpi_addr, .dynamic = dynamic});
  }
  return 0;
}

// Some programs, such as mpi4py, learn through weak references whether their MPI has a call of version 4.
// The layer defines them all, so it clears the references that would have been null without it.
void hide_missing_functions(void) { dl_iterate_phdr(hide_in_object, NULL); }
