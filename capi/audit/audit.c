// The module that our launcher names in LD_AUDIT. When the loader looks for an MPI library, the module gives it our
// layer of the same name, whatever DT_RPATH or dlopen asked for. A program that uses no MPI loads nothing else of ours.
//
// The module lies in lib/rankyoke/abi, and the layers in a folder for each ABI below that.
#define _GNU_SOURCE
#include "audit.h"

#include <link.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../elf_object.h"
#include "bare.h"

#define EXPORTED __attribute__((visibility("default")))

static const char module_name[] = "librankyoke_audit.so";
static const char library_name[] = "librankyoke.so.0";

// Whether this process is a rank of our launcher, or on its way to becoming one.
static bool in_job;
// The module's own folder, with a slash at the end.
static struct text folder;
// The descriptor on which the launcher hears of an MPI that we cannot replace, or -1 if the job has one rank.
static int launcher = -1;
static bool has_layer, started;

// core/base/config/nesting.go explains these marks.
static bool under_inner_launcher(char **environment) {
  const char *pmi = variable(environment, "PMI_FD");
  return (pmi && !after(pmi, "00")) || variable(environment, "PMI_PORT") || variable(environment, "PMI_JOBID") ||
         variable(environment, "OMPI_COMM_WORLD_NODE_RANK") || variable(environment, "PMIX_RANK") ||
         variable(environment, "PMI_CONTROL_PORT") || variable(environment, "PALS_APID");
}

// These are the words of parseSwitch in core/base/config.
static bool is_off(const char *value) {
  static const char *const words[] = {"off", "no", "none", "false", "0"};
  static struct text word;
  cut(&word, 0);
  for (; value && *value; value++) {
    const char lower[] = {*value >= 'A' && *value <= 'Z' ? *value - 'A' + 'a' : *value, '\0'};
    if (*value > ' ') append(&word, lower);
  }
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    if (equal(word.bytes, words[i])) return true;
  }
  return false;
}

// An MPI of MPICH's family would greet our launcher there, and be refused. An empty value would not stop it.
static void hide_launcher(char **environment) {
  for (; *environment; environment++) {
    if (after(*environment, "PMI_FD=")) *environment = "RYK_REPLACE_MPI=off";
  }
}

static bool find_folder(const char *modules) {
  const char *end = after_last(modules, module_name);
  if (!end) return false;
  end -= sizeof module_name - 1;
  const char *start = end;
  while (start > modules && start[-1] != ':') start--;
  if (end - start >= PATH_MAX) return false;
  assign(&folder, start);
  cut(&folder, end - start);
  return true;
}

// The environment is read once, here. The library changes it at init, and the program's MPI may come in pieces.
__attribute__((constructor)) static void read_environment(int count, char **arguments, char **environment) {
  (void)count;
  note_process(arguments, environment);
  if (!variable(environment, "RYK_JOB") || under_inner_launcher(environment)) return;
  // A script has set this for its program.
  if (is_off(variable(environment, "RYK_REPLACE_MPI"))) {
    hide_launcher(environment);
    return;
  }
  in_job = find_folder(variable(environment, "LD_AUDIT"));
  const char *pmi = variable(environment, "PMI_FD");
  if (pmi) launcher = parse_number(pmi);
}

static const char *base_name(const char *path) {
  const char *name = after_last(path, "/");
  return name ? name : path;
}

// Takes a file name such as libmpi.so.40.30.4, and returns the path of the layer libmpi.so.40, or NULL.
static const char *layer_for(const char *name) {
  static const char *const abis[] = {"mpich/", "openmpi/", "standard/"};
  static struct text path;
  const char *version = after_last(name, ".so.");
  if (!version) return NULL;
  while (*version && *version != '.') version++;
  for (size_t i = 0; i < sizeof abis / sizeof *abis; i++) {
    assign(&path, folder.bytes);
    append(&path, abis[i]);
    size_t end = path.length + (version - name);
    append(&path, name);
    if (end < path.length) cut(&path, end);
    if (system_call(SYS_faccessat, AT_FDCWD, (long)path.bytes, R_OK, 0) == 0) return path.bytes;
  }
  return NULL;
}

// A name such as libmpi.so does not tell the ABI, but the name of the file that it leads to does.
static const char *layer_behind_links(const char *path) {
  static struct text link, target;
  int file = open_file(path);
  if (file < 0) return NULL;
  assign(&link, "/proc/self/fd/");
  append_number(&link, file);
  bool resolved = read_link(link.bytes, &target);
  close_file(file);
  return resolved ? layer_for(base_name(target.bytes)) : NULL;
}

static const char *own_library(void) {
  static struct text path;
  assign(&path, folder.bytes);
  append(&path, "../../");
  append(&path, library_name);
  return path.bytes;
}

EXPORTED unsigned la_version(unsigned version) { return version; }

// The loader asks first about the name that it was given, and then about each path that it tries.
EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned stage) {
  (void)cookie;
  if (!in_job) return (char *)name;
  // A layer works only with the library of its own installation.
  if (has_layer && stage == LA_SER_ORIG && equal(name, library_name)) return (char *)own_library();
  if (!after(base_name(name), "libmpi")) return (char *)name;

  const char *layer = layer_for(base_name(name));
  bool is_path = base_name(name) != name;
  if (!layer && is_path) layer = layer_behind_links(name);
  if (!layer) return (char *)name;
  has_layer = true;
  return (char *)layer;
}

static bool needs_our_library(struct elf_object object) {
  const char *names = elf_table(object, DT_STRTAB);
  for (const Elf64_Dyn *entry = object.dynamic; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_NEEDED && equal(names + entry->d_un.d_val, library_name)) return true;
  }
  return false;
}

// Profilers define MPI_ names, and a few define PMPI_Init, but only an MPI has a reason to define this one.
static bool is_another_mpi(struct elf_object object) {
  return elf_find(object, "PMPI_Get_processor_name") && !needs_our_library(object);
}

// Every rank would be a world of one. The launcher reports that once, and ends the job.
static _Noreturn void refuse(const char *library) {
  static struct text message;
  assign(&message, "cmd=rankyoke_unserved library=");
  append(&message, library);
  append(&message, "\n");
  if (system_call(SYS_sendto, launcher, (long)message.bytes, message.length, MSG_NOSIGNAL) > 0) {
    system_call(SYS_read, launcher, (long)message.bytes, 1, 0);
  } else {
    assign(&message, "rankyoke: error: the program uses an MPI that Rankyoke cannot replace: ");
    append(&message, library);
    append(&message, "\n  remedy: start it with that MPI's own launcher: mpiexec -n N rankyoke bind PROGRAM\n");
    system_call(SYS_write, 2, (long)message.bytes, message.length, 0);
  }
  for (;;) system_call(SYS_exit_group, 1, 0, 0, 0);
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t list, uintptr_t *cookie) {
  (void)cookie;
  if (!started && list == LM_ID_BASE) make_room_for_thread_locals(map->l_name);
  struct elf_object object = {.base = map->l_addr, .dynamic = map->l_ld};
  if (launcher >= 0 && object.dynamic && is_another_mpi(object)) refuse(map->l_name);
  // No binding of a symbol is audited, so calls cost what they did.
  return 0;
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned activity) {
  (void)cookie;
  if (activity == LA_ACT_CONSISTENT) started = true;
}
