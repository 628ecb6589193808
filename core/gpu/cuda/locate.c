// Finds out, without starting it, whether the program has loaded the driver and what lies at an address.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

#include "locate.h"

static int (*get_attributes)(unsigned, const int *, void **, uintptr_t);

static void *open_driver(int flags) { return dlopen("libcuda.so.1", RTLD_LAZY | flags); }

static int keep_name(struct dl_phdr_info *object, size_t size, void *name) {
  (void)size;
  snprintf(name, PATH_MAX, "%s", object->dlpi_name);
  return 0;
}

// The loader appends each library to a list, so the last one's link stays zero until another comes. Holding it keeps
// the link in memory.
static const void *end_of_libraries(void) {
  static void *held;
  char name[PATH_MAX];
  dl_iterate_phdr(keep_name, name);
  void *previous = held;
  struct link_map *last;
  held = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (previous) dlclose(previous);
  return held && dlinfo(held, RTLD_DI_LINKMAP, &last) == 0 ? &last->l_next : NULL;
}

struct cuda_watch cuda_watch(void) {
  static const uintptr_t always = 1;
  const void *end = end_of_libraries();
  void *driver = open_driver(RTLD_NOLOAD);
  if (driver) get_attributes = (__typeof__(get_attributes))dlsym(driver, "cuPointerGetAttributes");
  dlerror();
  bool loaded = get_attributes != NULL;
  return (struct cuda_watch){.word = (uintptr_t)(end && !loaded ? end : &always), .loaded = loaded};
}

bool cuda_installed(void) {
  void *driver = open_driver(0);
  if (driver) dlclose(driver);
  dlerror();
  return driver != NULL;
}

// These are values of CUpointer_attribute.
enum { context = 1, memory_type = 2, buffer_id = 7, is_managed = 8, ordinal = 9, has_ipc = 10, base = 11, bytes = 12 };

static bool is_on_device(const struct cuda_pointer *p) {
  enum { device_memory = 2 };
  return p->memory_type == device_memory || p->managed;
}

struct cuda_pointer cuda_locate(uintptr_t address) {
  static const int wanted[] = {context, memory_type, buffer_id, is_managed, ordinal, has_ipc, base, bytes};
  struct cuda_pointer p = {0};
  void *into[] = {&p.context, &p.memory_type, &p.id, &p.managed, &p.ordinal, &p.has_ipc, &p.base, &p.size};
  int failed = get_attributes(sizeof wanted / sizeof *wanted, wanted, into, address);
  p.on_device = is_on_device(&p);
  return failed ? (struct cuda_pointer){0} : p;
}

bool cuda_is_on_device(uintptr_t address) {
  static const int wanted[] = {memory_type, is_managed};
  struct cuda_pointer p = {0};
  void *into[] = {&p.memory_type, &p.managed};
  int failed = get_attributes(sizeof wanted / sizeof *wanted, wanted, into, address);
  return !failed && is_on_device(&p);
}
