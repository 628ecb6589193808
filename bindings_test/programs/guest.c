// The library leaves its host as it found it. Each scenario starts the library by itself, after any preparation.
#define _GNU_SOURCE
#include <dirent.h>
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <rankyoke.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"
#include "scenario.h"

#define WORLD RYK_COMM_WORLD

enum { last_classic_signal = 31 };

// Every thread's stack must have room for this, the library's too.
static __thread char threadprivate[4 << 20];

static int rank;

static void start(void) {
  ryk_init(NULL, NULL);
  ryk_comm_rank(WORLD, &rank);
}

// A blocked signal stays pending, which shows that none of the library's threads takes it.
static void check_blocked_signals_wait(void) {
  const int sent[] = {SIGUSR2, SIGCHLD, SIGPROF, SIGURG, SIGPIPE, SIGQUIT, SIGSTKFLT, SIGRTMIN};
  sigset_t set;
  sigemptyset(&set);
  for (int i = 0; i < COUNT(sent); i++) sigaddset(&set, sent[i]);
  sigprocmask(SIG_BLOCK, &set, NULL);
  for (int i = 0; i < COUNT(sent); i++) kill(getpid(), sent[i]);
  usleep(20000);
  sigpending(&set);
  for (int i = 0; i < COUNT(sent); i++) CHECK(sigismember(&set, sent[i]));
}

static void state(void) {
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = 100;
  setrlimit(RLIMIT_NOFILE, &files);
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGCHLD);
  sigaddset(&mask, SIGUSR2);
  sigprocmask(SIG_SETMASK, &mask, NULL);
  struct sigaction before[NSIG];
  for (int number = 1; number <= last_classic_signal; number++) sigaction(number, NULL, &before[number]);
  int slack = prctl(PR_GET_TIMERSLACK);

  start();
  // This is enough for the thread to become resident, which starts one more thread.
  for (int i = 0; i < 100; i++) ryk_barrier(WORLD);

  sigprocmask(SIG_SETMASK, NULL, &mask);
  for (int number = 1; number <= last_classic_signal; number++) {
    struct sigaction after;
    sigaction(number, NULL, &after);
    CHECK(after.sa_handler == before[number].sa_handler);
    CHECK(sigismember(&mask, number) == (number == SIGCHLD || number == SIGUSR2));
  }
  getrlimit(RLIMIT_NOFILE, &files);
  CHECK(files.rlim_cur == 100);
  CHECK(system("test $(ulimit -n) = 100") == 0);
  CHECK(prctl(PR_GET_TIMERSLACK) == slack);
  CHECK(!getenv("GOMAXPROCS"));
  check_blocked_signals_wait();
}

// Counts the library's threads for which a file of /proc holds a text.
static int threads_with(const char *file, const char *text) {
  int found = 0;
  DIR *tasks = opendir("/proc/self/task");
  for (struct dirent *task; (task = readdir(tasks));) {
    int thread = atoi(task->d_name);
    if (thread == 0 || thread == getpid()) continue;
    char path[300];
    char content[4096] = "";
    snprintf(path, sizeof path, "/proc/%d/%s", thread, file);
    FILE *stream = fopen(path, "r");
    CHECK(stream && fread(content, 1, sizeof content - 1, stream) > 0);
    fclose(stream);
    if (strstr(content, text)) found++;
  }
  closedir(tasks);
  return found;
}

static void affinity(void) {
  cpu_set_t cpu;
  CPU_ZERO(&cpu);
  CPU_SET(sched_getcpu(), &cpu);
  CHECK(sched_setaffinity(0, sizeof cpu, &cpu) == 0);
  start();
  ryk_bind(WORLD, NULL);
  char list[64];
  snprintf(list, sizeof list, "Cpus_allowed_list:\t%d\n", sched_getcpu());
  int threads = threads_with("status", "Name:");
  CHECK(threads > 0 && threads_with("status", list) >= threads);
}

static volatile sig_atomic_t broken_pipes;

static void count_broken_pipe(int number) { broken_pipes += number == SIGPIPE; }

static void broken_pipe(void) {
  int ends[2];
  CHECK(pipe(ends) == 0);
  close(ends[0]);
  dup2(ends[1], STDERR_FILENO);
  signal(SIGPIPE, count_broken_pipe);
  setenv("RYK_MISSPELT", "draws a warning", 1);
  start();
  CHECK(broken_pipes == 1);
}

// Each level makes Go's stack grow, while it holds handles and RYK_IN_PLACE, which are small numbers.
static void nest(void *depth, void *reached, int *count, ryk_datatype *type) {
  ryk_op op;
  ryk_op_create(nest, 1, &op);
  ryk_allreduce(RYK_IN_PLACE, reached, *count, *type, RYK_SUM, RYK_COMM_SELF);
  *(int *)reached += 1;
  if (*(int *)reached < *(int *)depth) ryk_reduce_local(depth, reached, *count, *type, op);
  ryk_op_free(&op);
}

static void nested(void) {
  start();
  int depth = 500;
  int reached = 0;
  nest(&depth, &reached, &(int){1}, &(ryk_datatype){RYK_INT});
  CHECK(reached == depth);
}

// How often the process's other threads have gone to sleep.
static long sleeps(void) {
  struct rusage all, own;
  getrusage(RUSAGE_SELF, &all);
  getrusage(RUSAGE_THREAD, &own);
  return all.ru_nvcsw - own.ru_nvcsw;
}

// Left alone, Go's monitor wakes thousands of times a second. It still wakes early with the program's own timers.
static void wake_ups(void) {
  start();
  long before = sleeps();
  double began = ryk_wtime();
  for (int i = 0; i < 1000; i++) {
    usleep(1000);
    ryk_barrier(WORLD);
  }
  for (int i = 0; i < 100; i++) {
    if (rank == 0) usleep(10000);
    ryk_barrier(WORLD);
  }
  CHECK(sleeps() - before < 100 + 200 * (ryk_wtime() - began));
}

static void monitor(void) {
  start();
  CHECK(threads_with("timerslack_ns", "250000000") == 1);
}

// The sums are rounded to the nearest, and overflow without a trap, whatever the program's mode.
static void sum_floats(void) {
  double narrow[] = {rank ? 0x1p-60 : 1, DBL_MAX};
  long double wide[] = {rank ? 0x1p-70L : 1, LDBL_MAX};
  ryk_allreduce(RYK_IN_PLACE, narrow, 2, RYK_DOUBLE, RYK_SUM, WORLD);
  ryk_allreduce(RYK_IN_PLACE, wide, 2, RYK_LONG_DOUBLE, RYK_SUM, WORLD);
  ryk_wtime();
  CHECK(fetestexcept(FE_ALL_EXCEPT) == 0 && fegetround() == FE_UPWARD && fegetexcept() == FE_ALL_EXCEPT);
  CHECK(narrow[0] == 1 && narrow[1] > DBL_MAX);
  CHECK(wide[0] == 1 && wide[1] > LDBL_MAX);
}

static void floats(void) {
  fesetround(FE_UPWARD);
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  start();
  // The first calls cross into Go, and the later ones do not.
  for (int i = 0; i < 50; i++) sum_floats();
}

static void *one_call(void *unused) {
  CHECK(ryk_barrier(RYK_COMM_SELF) == RYK_SUCCESS);
  return unused;
}

static void threads(void) {
  start();
  long mapped_kib = 0;
  for (int i = 0; i < 300; i++) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, one_call, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    if (i == 20) mapped_kib = status_field("VmSize:");
  }
  CHECK(status_field("VmSize:") - mapped_kib < 200 << 10);
}

enum { crowd_size = 300 };
static pthread_barrier_t gate;

static void *exchange_in_crowd(void *number) {
  int tag = (intptr_t)number;
  int received = -1;
  pthread_barrier_wait(&gate);
  ryk_sendrecv(&tag, 1, RYK_INT, 1 - rank, tag, &received, 1, RYK_INT, 1 - rank, tag, WORLD, RYK_STATUS_IGNORE);
  CHECK(received == tag);
  return NULL;
}

// Threads that make their first calls together must sleep until their turn. Polling shows as thousands of naps each.
static void crowd(void) {
  int provided;
  ryk_init_thread(NULL, NULL, RYK_THREAD_MULTIPLE, &provided);
  ryk_comm_rank(WORLD, &rank);
  pthread_t threads[crowd_size];
  pthread_barrier_init(&gate, NULL, crowd_size);
  for (intptr_t i = 0; i < crowd_size; i++) CHECK(pthread_create(&threads[i], NULL, exchange_in_crowd, (void *)i) == 0);
  for (int i = 0; i < crowd_size; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  CHECK(sleeps() < 200 * crowd_size);
}

static void forks(void) {
  start();
  if (fork() == 0) _exit(ryk_barrier(RYK_COMM_SELF));
  int status;
  CHECK(wait(&status) > 0 && WEXITSTATUS(status) == RYK_ERR_OTHER);
}

static void bad_setting(void) {
  setenv("RYK_SURPLUS", "sideways", 1);
  start();
}

static void finish(void) {
  ryk_finalize();
  puts("undisturbed");
}

static void *outlive(void *main_thread) {
  CHECK(pthread_join(*(pthread_t *)main_thread, NULL) == 0);
  return NULL;
}

static void *outlive_and_finish(void *main_thread) {
  outlive(main_thread);
  for (int i = 0; i < 100; i++) ryk_barrier(WORLD);
  finish();
  return NULL;
}

// A process that ended too soon would not print this.
static void *outlive_and_print(void *main_thread) {
  outlive(main_thread);
  usleep(100 * 1000);
  puts("undisturbed");
  return NULL;
}

// The process must end with its last thread, and write out what it has buffered. That thread may be none or another.
static _Noreturn void end_main_thread(void *(*last_thread)(void *), bool finalizes) {
  static pthread_t main_thread;
  main_thread = pthread_self();
  int provided;
  ryk_init_thread(NULL, NULL, RYK_THREAD_SERIALIZED, &provided);
  for (int i = 0; i < 100; i++) ryk_barrier(WORLD);
  if (finalizes) ryk_finalize();
  pthread_t thread;
  if (last_thread) {
    CHECK(pthread_create(&thread, NULL, last_thread, &main_thread) == 0);
  } else {
    puts("undisturbed");
  }
  pthread_exit(NULL);
}

// The margin covers the rounding of a double that counts years.
static void check_clock(void) {
  const double margin = 1e-7;
  double before = system_clock();
  double ours = ryk_wtime();
  CHECK(before - margin < ours && ours < system_clock() + margin);
}

int main(int argc, char **argv) {
  threadprivate[argc] = 1;
  // A query starts nothing.
  check_clock();
  CHECK(status_field("Threads:") == 1);

  SCENARIO("none") start();
  SCENARIO("state") state();
  SCENARIO("affinity") affinity();
  SCENARIO("broken-pipe") broken_pipe();
  SCENARIO("nested") nested();
  SCENARIO("wake-ups") wake_ups();
  SCENARIO("monitor") monitor();
  SCENARIO("floats") floats();
  SCENARIO("threads") threads();
  SCENARIO("crowd") crowd();
  SCENARIO("fork") forks();
  SCENARIO("setenv") bad_setting();
  SCENARIO("main-ends-last") end_main_thread(NULL, true);
  SCENARIO("caller-ends-last") end_main_thread(outlive_and_finish, false);
  SCENARIO("stranger-ends-last") end_main_thread(outlive_and_print, true);
  CHECK(scenarios_run == 1);
  finish();
  return 0;
}
