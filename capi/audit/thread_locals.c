// Undoes a side effect of auditing. The loader then fixes the room for thread-local variables before it has seen the
// program's libraries, and refuses one that needs more than the spare, as jemalloc or a threadprivate array does.
// So the process starts again with a larger spare. None of its code has run by then.
#define _GNU_SOURCE
#include <elf.h>

#include "audit.h"
#include "bare.h"

static const char tunable[] = "glibc.rtld.optional_static_tls=";

// The loader always has a little more than this to spare.
enum { usual_spare = 1200 };

static char **process_arguments, **process_environment;
static unsigned long needed;

void note_process(char **arguments, char **environment) {
  process_arguments = arguments;
  process_environment = environment;
}

static unsigned long thread_locals_size(const char *library) {
  int file = open_file(library);
  if (file < 0) return 0;
  unsigned long size = 0;
  static Elf64_Ehdr header;
  static Elf64_Phdr segment;
  int segments = read_at(file, &header, sizeof header, 0) ? header.e_phnum : 0;
  for (int i = 0; i < segments; i++) {
    bool found = read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment);
    if (found && segment.p_type == PT_TLS) size = segment.p_memsz + segment.p_align;
  }
  close_file(file);
  return size;
}

// valgrind would lose the process, and a loader that was run by name has already dropped its own arguments.
static bool can_start_again(const char *program) {
  return !after_last(variable(process_environment, "LD_PRELOAD"), "vgpreload") && !after_last(program, "/ld-");
}

static void start_again(unsigned long spare) {
  static struct text program, setting;
  if (!read_link("/proc/self/exe", &program) || !can_start_again(program.bytes)) return;

  // Of two values for one tunable, the last counts.
  const char *tunables = variable(process_environment, "GLIBC_TUNABLES");
  assign(&setting, "GLIBC_TUNABLES=");
  if (tunables) {
    append(&setting, tunables);
    append(&setting, ":");
  }
  append(&setting, tunable);
  append_number(&setting, spare);
  // A setting that was cut short would have the process start again for ever.
  if (setting.length + 1 == sizeof setting.bytes) return;

  size_t count = 0;
  while (process_environment[count]) count++;
  char *environment[count + 2];
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (!after(process_environment[i], "GLIBC_TUNABLES=")) environment[kept++] = process_environment[i];
  }
  environment[kept++] = setting.bytes;
  environment[kept] = NULL;
  system_call(SYS_execve, (long)program.bytes, (long)process_arguments, (long)environment, 0);
}

// Takes each of the libraries that the program starts with. The program itself, which has no name, has its room.
void make_room_for_thread_locals(const char *library) {
  enum { most_headroom = 64 << 10 };
  if (!after_last(library, "/")) return;
  needed += thread_locals_size(library);
  const char *given = after_last(variable(process_environment, "GLIBC_TUNABLES"), tunable);
  if (needed <= usual_spare + (given ? parse_number(given) : 0)) return;
  // The headroom is for the libraries that are still to come. Each thread's stack pays for it.
  start_again(needed + (needed < most_headroom ? needed : most_headroom));
}
