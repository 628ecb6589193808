// Runs out of something, before the library starts or after. With further arguments, "threads" runs those instead.
#define _GNU_SOURCE
#include <fcntl.h>
#include <rankyoke.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "scenario.h"

static void set_limit(int resource, rlim_t value) {
  CHECK(setrlimit(resource, &(struct rlimit){.rlim_cur = value, .rlim_max = value}) == 0);
}

// The limit does not bind root. The command is opened first, since its folder may be closed to others.
static void forbid_threads(char **command) {
  enum { nobody = 65534 };
  int executable = command[0] ? open(command[0], O_RDONLY | O_CLOEXEC) : -1;
  if (geteuid() == 0) CHECK(setuid(nobody) == 0);
  set_limit(RLIMIT_NPROC, 1);
  if (command[0]) CHECK(fexecve(executable, command, environ) == 0);
}

// Neighbours that differ in protection are not merged.
static void use_up_mappings(void) {
  int protection = PROT_NONE;
  while (mmap(NULL, 1, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) protection ^= PROT_READ;
}

// Each type takes more of Go's heap.
static void leak_types(void) {
  enum { blocks = 1 << 16 };
  static int displacements[blocks];
  for (int i = 0; i < blocks; i++) displacements[i] = 3 * i + i % 2;
  for (int i = 0; i < 1000; i++) {
    ryk_datatype type;
    ryk_type_create_indexed_block(blocks, 1, displacements, RYK_INT, &type);
  }
}

int main(int argc, char **argv) {
  SCENARIO("threads") forbid_threads(&argv[2]);
  SCENARIO("mappings-at-start") use_up_mappings();
  ryk_init(&argc, &argv);
  SCENARIO("data") {
    set_limit(RLIMIT_DATA, status_field("VmData:") << 10);
    leak_types();
  }
  SCENARIO("address-space") {
    set_limit(RLIMIT_AS, status_field("VmSize:") << 10);
    leak_types();
  }
  SCENARIO("mappings") {
    use_up_mappings();
    leak_types();
  }
  CHECK(scenarios_run == 1);
  return ryk_finalize();
}
