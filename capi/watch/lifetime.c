// Makes the rank's record, hands it to the node's watcher, and ends it. If a step fails, the program runs unwatched.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "layer.h"

struct watch_record *record;

// The same memory, which outlasts the noting of calls.
static struct watch_record *memory;
// What the site engine has been told beside the environment, as lines of NAME=value.
static char *settings = "";
static bool attempted;
// The threads that the process had before MPI_Init.
static int32_t earlier_threads[1024];
static int earlier_count;

void use_settings(const char *lines) { settings = strdup(lines); }

static void give_up(const char *cause, const char *detail) {
  fprintf(stderr, "rankyoke: warning: this rank runs unwatched, because %s: %s\n", cause, detail);
}

// Returns a descriptor, or -1 with errno set.
static int make_memory(void) {
  struct rlimit file_size;
  if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < sizeof *memory) {
    // Growing the file would raise SIGXFSZ.
    errno = EFBIG;
    return -1;
  }
  int file = syscall(SYS_memfd_create, "rankyoke-watch", MFD_CLOEXEC);
  if (file < 0) return -1;
  void *mapped = MAP_FAILED;
  if (ftruncate(file, sizeof *memory) == 0) {
    mapped = mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  }
  if (mapped == MAP_FAILED) {
    close(file);
    return -1;
  }
  memory = mapped;
  memory->version = watch_version;
  memory->process = getpid();
  return file;
}

// The layer is in lib/rankyoke, and the command in bin.
static void find_command(char path[PATH_MAX]) {
  Dl_info layer = {.dli_fname = ""};
  dladdr((void *)find_command, &layer);
  const char *slash = strrchr(layer.dli_fname, '/');
  snprintf(path, PATH_MAX, "%.*s/../../bin/rankyoke", slash ? (int)(slash - layer.dli_fname) : 0, layer.dli_fname);
}

// The command returns once a watcher has the record. posix_spawn copies no memory, which some networks cannot bear.
static int run_command(int file) {
  char command[PATH_MAX];
  char address[64];
  find_command(command);
  snprintf(address, sizeof address, "/proc/%d/fd/%d", getpid(), file);
  char *arguments[] = {command, "watch", "join", address, settings, NULL};
  pid_t child;
  int error = posix_spawn(&child, command, NULL, NULL, arguments, environ);
  if (error) return error;
  while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
  return 0;
}

static int list_threads(int32_t *ids, int room) {
  DIR *tasks = opendir("/proc/self/task");
  if (!tasks) return 0;
  int count = 0;
  for (struct dirent *task = readdir(tasks); task && count < room; task = readdir(tasks)) {
    if (task->d_name[0] != '.') ids[count++] = atoi(task->d_name);
  }
  closedir(tasks);
  return count;
}

static bool was_there_earlier(int32_t thread) {
  for (int i = 0; i < earlier_count; i++) {
    if (earlier_threads[i] == thread) return true;
  }
  return false;
}

// The threads that appear during MPI_Init are the MPI's own, and will never send for the program.
static void note_mpi_threads(void) {
  enum { room = sizeof earlier_threads / sizeof *earlier_threads };
  int32_t threads[room];
  int count = list_threads(threads, room);
  int noted = 0;
  for (int i = 0; i < count && noted < watch_most_mpi_threads; i++) {
    if (!was_there_earlier(threads[i])) memory->mpi_threads[noted++] = threads[i];
  }
}

void before_init(uintptr_t caller) {
  if (attempted) return;
  attempted = true;
  find_abi(caller);
  hide_missing_functions();
  if (abi.status_length == 0) {
    give_up("its MPI has an ABI that Rankyoke does not know", "use MPICH, Open MPI or one that is made from them");
    return;
  }
  int file = make_memory();
  if (file < 0) {
    give_up("its record cannot be made", strerror(errno));
    return;
  }
  int error = run_command(file);
  close(file);
  if (error) give_up("the rankyoke command cannot be started", strerror(error));
  // The command has said why, if there is no watcher.
  if (!LOAD(memory->watcher)) return;
  earlier_count = list_threads(earlier_threads, sizeof earlier_threads / sizeof *earlier_threads);
  record = memory;
}

static struct entry finalize_entry = {.name = "ryk_finalize", .category = watch_waiting_call};
static uintptr_t finalize_caller;
static struct thread *finalizing_thread;

// A probe that finds nothing keeps this rank's last sends moving, as the wait in MPI_Finalize would.
static bool may_finalize(void) {
  enum { rare_tag = 32767 };
  int found;
  ASK(PMPI_Iprobe, (word)0, (word)rare_tag, abi.comm_self.value, (word)&found, abi.status_ignore);
  return LOAD(memory->may_finalize);
}

// Open MPI's MPI_Finalize waits for every rank in a barrier of the launcher's. If a job on one node is killed while
// some ranks are in it, PMIx 4.2 frees the barrier twice, and mpirun crashes or hangs. So the ranks wait here instead.
static void await_other_ranks(void) {
  uint32_t reminders;
  do {
    reminders = LOAD(memory->reminders);
  } while (!await_watcher(may_finalize) && LOAD(memory->reminders) != reminders);
}

// MPI_Finalize first runs the program's callbacks, which may still send. This one was set first, and so runs last.
static int last_callback(void) {
  STORE(memory->called_finalize, true);
  finalizing_thread = enter_lastingly(&finalize_entry, finalize_caller);
  if (!finalizing_thread) return 0;
  STORE(record->phase, watch_finalizing);
  pass_on(finalizing_thread);
  if (is_open_mpi()) await_other_ranks();
  return 0;
}

static int copy_nothing(word comm, word keyval, word extra, word in, word out, int *flag) {
  (void)comm, (void)keyval, (void)extra, (void)in, (void)out;
  *flag = 0;
  return 0;
}

void after_init(int code) {
  if (!record || record->phase != watch_starting || code != 0) return;
  int level;
  int keyval;
  ASK(PMPI_Query_thread, (word)&level);
  ASK(PMPI_Comm_rank, abi.comm_world.value, (word)&record->rank);
  ASK(PMPI_Comm_size, abi.comm_world.value, (word)&record->size);
  ASK(PMPI_Comm_create_keyval, (word)copy_nothing, (word)last_callback, (word)&keyval, (word)0);
  ASK(PMPI_Comm_set_attr, abi.comm_self.value, (word)keyval, (word)0);
  ASK(PMPI_Comm_free_keyval, (word)&keyval);
  add_predefined_comms();
  if (level == abi.thread_multiple) {
    note_mpi_threads();
    record->threaded = true;
  }
  STORE(record->phase, watch_running);
}

void before_finalize(uintptr_t caller) {
  if (!finalize_caller) finalize_caller = caller;
  if (record) STORE(record->called_finalize, true);
}

static bool is_released(void) { return LOAD(memory->released); }

// The rank waits for the watcher to finish its trace and tidy up, because a launcher may kill that once the ranks end.
void after_finalize(void) {
  if (!record || !finalizing_thread) return;
  come_back(finalizing_thread, true);
  leave(finalizing_thread);
  record = NULL;
  STORE(memory->phase, watch_finalized);
  await_watcher(is_released);
}

// The signal is one that a process ignores by default, in case the watcher has ended and another has its number.
void wake_watcher(void) { kill(memory->watcher, SIGWINCH); }

// Returns false if the watcher has gone, or takes too long.
bool await_watcher(bool (*is_done)(void)) {
  enum { most_naps = 10000 };
  const struct timespec nap = {.tv_nsec = 500 * 1000};
  wake_watcher();
  for (int naps = 0; naps < most_naps && kill(memory->watcher, 0) == 0; naps++) {
    if (is_done()) return true;
    nanosleep(&nap, NULL);
  }
  return is_done();
}
