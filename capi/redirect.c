// Sends every call of some functions of the C library to replacements, as if those had come first in the search.
// Objects that are loaded already have their import slots rewritten. For later ones, and for dlsym, the C library's
// symbol table is. No code is changed, and what the system will not let us write stays as it is.
#define _GNU_SOURCE
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "elf_object.h"
#include "front.h"

#ifdef __x86_64__
enum { call_slot = R_X86_64_JUMP_SLOT, address_slot = R_X86_64_GLOB_DAT };
#else
enum { call_slot = R_AARCH64_JUMP_SLOT, address_slot = R_AARCH64_GLOB_DAT };
#endif

struct plan {
  const void *in_libc;
  const struct ryk_redirection *redirections;
  size_t count;
};

static uintptr_t page_of(uintptr_t address) { return address & -(uintptr_t)getpagesize(); }

// Returns the protection that the loader gave to an address, or PROT_NONE if it is not in the object.
static int protection_of(const struct dl_phdr_info *object, uintptr_t address) {
  int protection = PROT_NONE;
  bool sealed = false;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &object->dlpi_phdr[i];
    uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    uintptr_t end = start + segment->p_memsz;
    if (segment->p_type == PT_GNU_RELRO && address >= page_of(start) && address < page_of(end)) sealed = true;
    if (segment->p_type != PT_LOAD || address < start || address >= end) continue;
    protection = PROT_READ;
    if (segment->p_flags & PF_W) protection |= PROT_WRITE;
    if (segment->p_flags & PF_X) protection |= PROT_EXEC;
  }
  return sealed ? PROT_READ : protection;
}

static void overwrite(const struct dl_phdr_info *object, uintptr_t *word, uintptr_t value) {
  int protection = protection_of(object, (uintptr_t)word);
  void *page = (void *)page_of((uintptr_t)word);
  if (mprotect(page, getpagesize(), protection | PROT_WRITE) != 0) return;
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
  mprotect(page, getpagesize(), protection);
}

static void *replacement_for(const struct plan *plan, const char *name) {
  for (size_t i = 0; i < plan->count; i++) {
    if (strcmp(plan->redirections[i].name, name) == 0) return plan->redirections[i].replacement;
  }
  return NULL;
}

static void redirect_imports(const struct dl_phdr_info *object, struct elf_object elf, const struct plan *plan,
                             int table_tag, int size_tag) {
  const Elf64_Rela *relocations = elf_table(elf, table_tag);
  const Elf64_Sym *symbols = elf_table(elf, DT_SYMTAB);
  const char *names = elf_table(elf, DT_STRTAB);
  size_t count = elf_value(elf, size_tag) / sizeof *relocations;
  for (size_t i = 0; i < count; i++) {
    int type = ELF64_R_TYPE(relocations[i].r_info);
    if (type != call_slot && type != address_slot) continue;
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
    // A program is free to have a function or a variable of its own called signal.
    if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC) continue;
    void *replacement = replacement_for(plan, names + symbol->st_name);
    if (replacement) overwrite(object, (uintptr_t *)(elf.base + relocations[i].r_offset), (uintptr_t)replacement);
  }
}

static void redirect_exports(const struct dl_phdr_info *object, struct elf_object elf, const struct plan *plan) {
  for (size_t i = 0; i < plan->count; i++) {
    Elf64_Sym *symbol = elf_find(elf, plan->redirections[i].name);
    // The loader adds the object's base to the value, and the sum may wrap round.
    if (symbol) overwrite(object, &symbol->st_value, (uintptr_t)plan->redirections[i].replacement - elf.base);
  }
}

static int redirect_object(struct dl_phdr_info *object, size_t size, void *argument) {
  (void)size;
  const struct plan *plan = argument;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    if (object->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    struct elf_object elf = {
        .base = object->dlpi_addr,
        .dynamic = (const Elf64_Dyn *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr),
    };
    redirect_imports(object, elf, plan, DT_JMPREL, DT_PLTRELSZ);
    redirect_imports(object, elf, plan, DT_RELA, DT_RELASZ);
    bool is_libc = protection_of(object, (uintptr_t)plan->in_libc) != PROT_NONE;
    if (is_libc) redirect_exports(object, elf, plan);
  }
  return 0;
}

void ryk_redirect(const void *in_libc, const struct ryk_redirection *redirections, size_t count) {
  struct plan plan = {.in_libc = in_libc, .redirections = redirections, .count = count};
  dl_iterate_phdr(redirect_object, &plan);
}
