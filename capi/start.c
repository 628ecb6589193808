// Starts the Go runtime at the first call that needs it, and leaves the host's state as it was.
// late_start.ld keeps Go from starting at load. This leans on Go's internals, so the build accepts one version of Go.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "_cgo_export.h"
#include "front.h"

// The runtime's constructor.
extern void (*const go_init[])(int, char **, char **) FROM_LINKER;

THREAD_LOCAL bool ryk_thread_adopted;

static bool forked;
static char command[PATH_MAX];

// The library's path may be relative, so it is resolved before the program can change directory.
__attribute__((constructor)) static void find_command(void) {
  static const char relative[] = "/../bin/rankyoke";
  int host_errno = errno;
  Dl_info library;
  bool resolved = dladdr(command, &library) && realpath(library.dli_fname, command);
  if (resolved && strlen(command) + sizeof relative < sizeof command) strcpy(strrchr(command, '/'), relative);
  errno = host_errno;
}

const char *ryk_command(void) { return command; }

// The build makes a first call, so a patch that no longer applies stops it here.
static void require_patch(bool applied, const char *patch) {
  if (applied) return;
  char cause[200];
  snprintf(cause, sizeof cause, "this librankyoke was built wrongly, and cannot %s", patch);
  host_end(NULL, cause, "build it with CMake, the GNU linker and the version of Go that go.mod names");
}

static void forget_go_in_child(void) {
  forked = true;
  ryk_thread_adopted = false;
  ryk_forget_go_threads();
  // The child's failure is not the job's.
  host_share_reports(NULL);
}

static void run_go_init(void) {
  // This is what a process finds on its stack. The user's GO variables are left out, being meant for other programs.
  static char *process_start[] = {
      "rankyoke",
      NULL,
      // With no pre-emption signals and few collections, Go stays out of the way.
      "GOMAXPROCS=4",
      "GOGC=400",
      "GODEBUG=asyncpreemptoff=1,invalidptr=0",
      NULL,
      // The auxiliary vector is empty, so Go reads it from /proc.
      NULL,
      NULL,
  };
  go_init[0](1, process_start, process_start + 2);
}

static void start_go(void) {
  require_patch(go_init != NULL, "start Go late");
  ryk_check_address_space();
  ryk_prepare_go_threads();
  pthread_atfork(NULL, NULL, forget_go_in_child);
  ryk_explain_go_to_valgrind();
  require_patch(ryk_keep_signals_from_go(), "keep the program's signals from Go's threads");
  ryk_capture_go_handlers();
  // Go raises this limit.
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);

  ryk_answers.call_back = (uintptr_t)ryk_call_back;
  ryk_answers.forwarding = (uintptr_t)&ryk_forwarding;
  run_go_init();
  rykgo_start_process((uintptr_t)&ryk_answers, (uintptr_t)command);

  setrlimit(RLIMIT_NOFILE, &files);
  require_patch(ryk_share_signals(), "share signal handlers with Go");
  require_patch(ryk_prepare_residence(), "see the calls into Go");
  require_patch(ryk_go_threads_are_wrapped(), "set up Go's threads");
  require_patch(ryk_go_memory_is_wrapped(), "watch Go's memory");
}

static void map_job_header(void) { host_share_reports(getenv("RYK_JOB")); }

// This runs at load, since by the first call there may be no mapping left. That call may also come before it.
__attribute__((constructor)) static void share_reports(void) {
  static pthread_once_t shared = PTHREAD_ONCE_INIT;
  int host_errno = errno;
  pthread_once(&shared, map_job_header);
  errno = host_errno;
}

// Threads come in one at a time, so that each finds the processor that the one before has left spare.
// In a crowd they would wait for Go's drowsy monitor to free one, and the runtime has them spin meanwhile.
static void introduce_thread_to_go(void) {
  static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&one_at_a_time);
  rykgo_adopt_thread(ryk_add_calling_thread());
  pthread_mutex_unlock(&one_at_a_time);
}

static void adopt_thread(void) {
  static pthread_once_t go_started = PTHREAD_ONCE_INIT;
  int host_errno = errno;
  // Go's threads inherit this mask, so the host's signals go to the host's threads.
  // Go also changes the mask on a thread's first call.
  sigset_t all, host_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &host_mask);

  share_reports();
  ryk_give_signal_stack();
  pthread_once(&go_started, start_go);
  introduce_thread_to_go();
  ryk_thread_adopted = true;

  pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
  errno = host_errno;
}

// Go cannot be entered on a thread that a signal has stopped in the middle of Go code.
static bool interrupted_a_call(void) {
  return host_current_call && !host_current_call->in_callback && ryk_on_signal_stack();
}

// This is the slow path of a call: a thread's first, or one from inside another.
void ryk_prepare_call(const char *name) {
  if (forked) {
    host_end(name, "this process was forked after the library had started, and the library does not survive fork",
             "call it from the parent only, or exec a new program in the child");
  }
  if (interrupted_a_call()) {
    host_end(name, "the call comes from a signal handler that has interrupted another call",
             "have the handler set a flag, and make the call from the main loop; a handler may only abort the job");
  }
  if (!ryk_thread_adopted) adopt_thread();
}

static void *abort_job(void *code) {
  ryk_abort(RYK_COMM_WORLD, (int)(intptr_t)code);
  return NULL;
}

// Signal handlers often end the job, so another thread does that for them.
bool ryk_cached_abort(ryk_comm comm, int code) {
  (void)comm;
  if (forked || !interrupted_a_call()) return false;
  pthread_t thread;
  if (!ryk_start_own_thread(&thread, abort_job, (void *)(intptr_t)code)) return false;
  return pthread_join(thread, NULL) == 0;
}
