// Reads the dynamic section of a loaded object. It calls nothing, so the loader's module can use it too.
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct elf_object {
  uintptr_t base;
  const Elf64_Dyn *dynamic;
};

// Returns 0 if the object has no such entry.
static inline uintptr_t elf_value(struct elf_object object, int64_t tag) {
  for (const Elf64_Dyn *entry = object.dynamic; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// Returns NULL if the object has no such table. The loader has added the base already, wherever it could write.
static inline void *elf_table(struct elf_object object, int64_t tag) {
  uintptr_t address = elf_value(object, tag);
  if (address == 0) return NULL;
  return (void *)(address < object.base ? object.base + address : address);
}

static inline bool elf_defines(struct elf_object object, const Elf64_Sym *symbol, const char *name) {
  const char *found = (const char *)elf_table(object, DT_STRTAB) + symbol->st_name;
  size_t i = 0;
  while (name[i] && name[i] == found[i]) i++;
  return name[i] == found[i] && symbol->st_shndx != SHN_UNDEF;
}

// A GNU hash table is a header, a Bloom filter, the buckets, and a word for each symbol that marks the end of a bucket.
static inline Elf64_Sym *elf_find_by_gnu_hash(struct elf_object object, const uint32_t *table, const char *name) {
  uint32_t bucket_count = table[0];
  uint32_t first_symbol = table[1];
  const uint32_t *buckets = table + 4 + 2 * table[2];
  const uint32_t *chains = buckets + bucket_count;
  uint32_t hash = 5381;
  for (const char *c = name; *c; c++) hash = hash * 33 + (unsigned char)*c;

  Elf64_Sym *symbols = elf_table(object, DT_SYMTAB);
  for (uint32_t i = buckets[hash % bucket_count]; i != 0; i++) {
    if (elf_defines(object, &symbols[i], name)) return &symbols[i];
    if (chains[i - first_symbol] & 1) break;
  }
  return NULL;
}

// Returns the symbol by which the object exports a name, or NULL.
static inline Elf64_Sym *elf_find(struct elf_object object, const char *name) {
  const uint32_t *gnu_table = elf_table(object, DT_GNU_HASH);
  if (gnu_table) return elf_find_by_gnu_hash(object, gnu_table, name);
  // Of the older table, only the number of symbols is used.
  const uint32_t *old_table = elf_table(object, DT_HASH);
  Elf64_Sym *symbols = elf_table(object, DT_SYMTAB);
  for (uint32_t i = 0; old_table && i < old_table[1]; i++) {
    if (elf_defines(object, &symbols[i], name)) return &symbols[i];
  }
  return NULL;
}
