// Sets up the threads that Go makes, and keeps them from holding the process open once the program's have ended.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "front.h"

extern int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) __attribute__((weak));
extern int __real_pthread_attr_init(pthread_attr_t *) __attribute__((weak));

// The second thread that Go makes is its monitor, which would wake 50,000 times a second.
enum { monitor_number = 2, monitor_slack_ns = 250 * 1000 * 1000 };

// Stacks have a fixed size, whatever ulimit -s says. Ours may run the program's exit handlers.
enum { go_stack_size = 1 << 20, own_stack_size = 8 << 20 };

THREAD_LOCAL bool ryk_thread_is_own;

static bool go_started;
static int host_timer_slack;
// Each thread's stack also holds the program's thread-local data, such as OpenMP threadprivate arrays.
static size_t thread_locals_size;
static int go_threads_made, own_threads_running, calling_threads;

static int add_thread_locals(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size;
  (void)unused;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    if (object->dlpi_phdr[i].p_type == PT_TLS) thread_locals_size += object->dlpi_phdr[i].p_memsz;
  }
  return 0;
}

void ryk_prepare_go_threads(void) {
  dl_iterate_phdr(add_thread_locals, NULL);
  host_timer_slack = prctl(PR_GET_TIMERSLACK);
  __atomic_store_n(&go_started, true, __ATOMIC_RELEASE);
}

void ryk_forget_go_threads(void) { go_started = false; }

bool ryk_go_threads_are_wrapped(void) { return __atomic_load_n(&go_threads_made, __ATOMIC_RELAXED) >= monitor_number; }

struct thread_start {
  void *(*run)(void *);
  void *argument;
  unsigned long timer_slack;
};

static void *run_thread(void *allocated) {
  struct thread_start start = *(struct thread_start *)allocated;
  free(allocated);
  ryk_thread_is_own = true;
  prctl(PR_SET_TIMERSLACK, start.timer_slack);
  prctl(PR_SET_NAME, "rankyoke");
  __atomic_add_fetch(&own_threads_running, 1, __ATOMIC_SEQ_CST);
  void *result = start.run(start.argument);
  __atomic_sub_fetch(&own_threads_running, 1, __ATOMIC_SEQ_CST);
  return result;
}

static bool create_thread(pthread_t *thread, const pthread_attr_t *attributes, struct thread_start start) {
  struct thread_start *allocated = malloc(sizeof start);
  if (!allocated) return false;
  *allocated = start;
  if (__real_pthread_create(thread, attributes, run_thread, allocated) == 0) return true;
  free(allocated);
  return false;
}

// Go's calls to pthread_create come here.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
  bool is_monitor = __atomic_add_fetch(&go_threads_made, 1, __ATOMIC_RELAXED) == monitor_number;
  struct thread_start start = {
      .run = run,
      .argument = argument,
      .timer_slack = is_monitor ? monitor_slack_ns : host_timer_slack,
  };
  for (int attempt = 0; !create_thread(thread, attributes, start); attempt++) host_await_thread(attempt, attributes);
  return 0;
}

// Go asks a new attribute object for the stack size, and then believes it.
int __wrap_pthread_attr_init(pthread_attr_t *attributes) {
  int failure = __real_pthread_attr_init(attributes);
  return failure ? failure : pthread_attr_setstacksize(attributes, go_stack_size + thread_locals_size);
}

// Starts a thread that takes none of the program's signals.
bool ryk_start_own_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, own_stack_size + thread_locals_size);
  sigset_t all, mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &mask);
  struct thread_start start = {.run = run, .argument = argument, .timer_slack = host_timer_slack};
  bool started = create_thread(thread, &attributes, start);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  pthread_attr_destroy(&attributes);
  return started;
}

// A main thread that has called pthread_exit is a zombie, and is counted until the process ends.
static bool only_own_threads_remain(void) {
  int own_before = __atomic_load_n(&own_threads_running, __ATOMIC_SEQ_CST);
  char stat[1024] = "";
  int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  ssize_t length = read(file, stat, sizeof stat - 1);
  close(file);
  int own_after = __atomic_load_n(&own_threads_running, __ATOMIC_SEQ_CST);

  // The state follows the program's name, and the number of threads is the seventeenth field after the state.
  const char *fields = length > 0 ? strrchr(stat, ')') : NULL;
  if (!fields) return false;
  char state = 0;
  int threads = 0;
  sscanf(fields, ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %d", &state, &threads);
  return state == 'Z' && own_before == own_after && threads == own_after + 1;
}

// This does what the C library does when the last thread of a process ends.
static void *exit_with_last_thread(void *unused) {
  enum { longest_pause_us = 200 * 1000 };
  (void)unused;
  for (int pause_us = 1000; !only_own_threads_remain();) {
    usleep(pause_us);
    if (pause_us < longest_pause_us) pause_us *= 2;
  }
  exit(0);
}

// We hear of the end of the thread that loaded the library, and of each that has called it.
// While one of them lives the process must too, so nothing has to look for the others until then.
static pthread_key_t end_of_thread;
static int observed_threads;

static void thread_ends(void *unused) {
  static bool looking;
  (void)unused;
  if (ryk_thread_adopted) {
    __atomic_sub_fetch(&calling_threads, 1, __ATOMIC_RELAXED);
    ryk_take_signal_stack();
  }
  bool was_last = __atomic_sub_fetch(&observed_threads, 1, __ATOMIC_SEQ_CST) == 0;
  if (!was_last || !__atomic_load_n(&go_started, __ATOMIC_ACQUIRE)) return;
  if (__atomic_exchange_n(&looking, true, __ATOMIC_SEQ_CST)) return;
  pthread_t thread;
  ryk_start_own_thread(&thread, exit_with_last_thread, NULL);
}

static void create_key(void) { pthread_key_create(&end_of_thread, thread_ends); }

// Another library's constructor may make a call before this one has run.
__attribute__((constructor)) static void observe_thread(void) {
  static pthread_once_t key_created = PTHREAD_ONCE_INIT;
  pthread_once(&key_created, create_key);
  if (pthread_getspecific(end_of_thread)) return;
  pthread_setspecific(end_of_thread, &end_of_thread);
  __atomic_add_fetch(&observed_threads, 1, __ATOMIC_SEQ_CST);
}

// Returns how many of the program's living threads have made a call.
int ryk_add_calling_thread(void) {
  observe_thread();
  return __atomic_add_fetch(&calling_threads, 1, __ATOMIC_RELAXED);
}
