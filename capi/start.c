// Starts the Go runtime at the first call that needs it, and leaves the host's state as it was.
// late_start.ld keeps Go from starting at load. This leans on Go's internals, so go.mod pins the toolchain.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "_cgo_export.h"
#include "front.h"

// These come from the linker flags in CMakeLists.txt. They are weak so that a plain go build links.
extern void (*const go_init[])(int, char **, char **) __attribute__((weak, visibility("hidden")));
extern int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) __attribute__((weak));
extern int __real_pthread_attr_init(pthread_attr_t *) __attribute__((weak));

__thread bool ryk_thread_ready;
static __thread bool adopted __attribute__((tls_model("initial-exec")));

static const char *first_call;
static bool forked;
static int host_timer_slack, calling_threads;
static size_t stack_size = 1 << 20;
static pthread_key_t thread_exit;
static char command[PATH_MAX];

static void refuse(const char *call, const char *cause, const char *remedy) {
  fflush(NULL);
  fprintf(stderr, "rankyoke: error in %s, in process %d: %s\n  remedy: %s\n", call, (int)getpid(), cause, remedy);
  _exit(RYK_ERR_OTHER);
}

// The library's path may be relative, so it is resolved before the program can change directory.
__attribute__((constructor)) static void find_command(void) {
  static const char relative[] = "/../bin/rankyoke";
  Dl_info library;
  int host_errno = errno;
  if (dladdr(command, &library) && realpath(library.dli_fname, command) && strlen(command) + sizeof relative < sizeof command)
    strcpy(strrchr(command, '/'), relative);
  errno = host_errno;
}

const char *ryk_command(void) { return command; }

struct go_thread {
  void *(*run)(void *);
  void *argument;
  unsigned long timer_slack;
};

static void *run_go_thread(void *start) {
  struct go_thread thread = *(struct go_thread *)start;
  free(start);
  prctl(PR_SET_TIMERSLACK, thread.timer_slack);
  prctl(PR_SET_NAME, "rankyoke");
  return thread.run(thread.argument);
}

// Go's threads get small stacks whatever ulimit -s says. The second is its monitor, which would wake 50,000 times a second.
int __wrap_pthread_create(pthread_t *id, pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
  enum { monitor = 2, monitor_slack_ns = 250 * 1000 * 1000 };
  static int created;
  struct go_thread *thread = malloc(sizeof *thread);
  if (!thread) return EAGAIN;
  bool is_monitor = __atomic_add_fetch(&created, 1, __ATOMIC_RELAXED) == monitor;
  *thread = (struct go_thread){run, argument, is_monitor ? monitor_slack_ns : host_timer_slack};
  int failed = __real_pthread_create(id, attributes, run_go_thread, thread);
  if (failed) free(thread);
  return failed;
}

static int add_thread_locals(struct dl_phdr_info *object, size_t size, void *total) {
  (void)size;
  for (int i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_TLS) *(size_t *)total += object->dlpi_phdr[i].p_memsz;
  return 0;
}

// Go asks a new attribute object for the stack size, and then believes it.
int __wrap_pthread_attr_init(pthread_attr_t *attributes) {
  int failed = __real_pthread_attr_init(attributes);
  return failed ? failed : pthread_attr_setstacksize(attributes, stack_size);
}

static void check_address_space(void) {
  const size_t needed = (size_t)1800 << 20;
  void *room = mmap(NULL, needed, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED)
    refuse(first_call, "the library reserves 1.8 GB of address space, little of which it uses, and the limit leaves less",
           "raise ulimit -v, or ask the scheduler to limit resident and not virtual memory");
  munmap(room, needed);
}

static void forget_go_in_child(void) {
  forked = true;
  ryk_thread_ready = false;
}

static void thread_ends(void *unused) {
  (void)unused;
  __atomic_sub_fetch(&calling_threads, 1, __ATOMIC_RELAXED);
  ryk_take_signal_stack();
}

static void start_go(void) {
  // What a process finds on its stack: arguments, environment, and an empty auxiliary vector, which Go then reads from /proc.
  // The user's GO variables are for other programs. With no pre-emption signals and few collections, Go stays out of the way.
  static char *process_start[] = {
      "rankyoke", NULL, "GOMAXPROCS=4", "GOGC=400", "GODEBUG=asyncpreemptoff=1,invalidptr=0", NULL, NULL, NULL};
  check_address_space();
  // Each thread's stack also holds the program's thread-local data, such as OpenMP threadprivate arrays.
  dl_iterate_phdr(add_thread_locals, &stack_size);
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  host_timer_slack = prctl(PR_GET_TIMERSLACK);
  pthread_key_create(&thread_exit, thread_ends);
  pthread_atfork(NULL, NULL, forget_go_in_child);

  ryk_answers.call_back = (uintptr_t)ryk_call_back;
  ryk_explain_go_to_valgrind();
  ryk_keep_signals_from_go();
  ryk_capture_go_handlers(true);
  go_init[0](1, process_start, process_start + 2);
  rykgo_start_process((uintptr_t)&ryk_answers, (uintptr_t)command);
  ryk_capture_go_handlers(false);

  ryk_share_signals();
  setrlimit(RLIMIT_NOFILE, &files);
}

// Go cannot be entered on a thread that a signal has stopped in the middle of Go code.
static bool interrupted_a_call(void) { return adopted && !ryk_thread_ready && ryk_on_signal_stack(); }

static void *abort_job(void *code) { return (void *)(intptr_t)ryk_abort(RYK_COMM_WORLD, (int)(intptr_t)code); }

// Handlers often end the job, so another thread does that for them.
bool ryk_cached_abort(ryk_comm comm, int code) {
  (void)comm;
  pthread_t thread;
  return !forked && interrupted_a_call() && __real_pthread_create(&thread, NULL, abort_job, (void *)(intptr_t)code) == 0 &&
         pthread_join(thread, NULL) == 0;
}

void ryk_prepare_thread(const char *call) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (forked)
    refuse(call, "this process was forked after the library had started, and the library does not survive fork",
           "call it from the parent only, or exec a new program in the child");
  if (interrupted_a_call())
    refuse(call, "the call comes from a signal handler that has interrupted another call",
           "have the handler set a flag, and make the call from the main loop; a handler may only abort the job");
  if (adopted) return; // from a function of the program's that another library runs for us
  int host_errno = errno;
  // Go's threads inherit this mask, so the host's signals go to the host's threads. Go also changes it on a thread's first call.
  sigset_t all, host;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &host);
  ryk_give_signal_stack();
  __atomic_store_n(&first_call, call, __ATOMIC_RELAXED);
  pthread_once(&once, start_go);
  pthread_setspecific(thread_exit, &once);
  rykgo_adopt_thread(__atomic_add_fetch(&calling_threads, 1, __ATOMIC_RELAXED));
  pthread_sigmask(SIG_SETMASK, &host, NULL);
  adopted = true;
  errno = host_errno;
}
