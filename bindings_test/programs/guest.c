// The library leaves its host as it found it.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <rankyoke.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define WORLD RYK_COMM_WORLD

// Old programs use old calls.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
sighandler_t bsd_signal(int, sighandler_t);

static volatile sig_atomic_t delivered;
static sigjmp_buf recovery;
static __thread char threadprivate[4 << 20];

static void big_frame(int number) {
  volatile char frame[2 << 20];
  for (size_t i = 0; i < sizeof frame; i += i < sizeof frame - (64 << 10) ? 4096 : 64) frame[i] = number;
  delivered++;
}

// A System V handler lasts for one signal.
static void big_frame_again(int number) {
  __sysv_signal(number, big_frame_again);
  big_frame(number);
}

// Each signal is asked for only after the last, so that none finds its handler reset.
static void weather_signals(void) {
  static double x[1000], y[1000];
  for (long fewest = 0, asked = 0; fewest < 3000;) {
    long mine = delivered;
    if (mine == asked) asked++, setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 30}}, NULL);
    x[999] = mine;
    ryk_allreduce(x, y, 1000, RYK_DOUBLE, RYK_MIN, WORLD);
    ryk_allreduce(&mine, &fewest, 1, RYK_LONG, RYK_MIN, WORLD);
    CHECK(y[999] == fewest);
  }
}

// Each level makes Go's stack grow, while it holds handles and RYK_IN_PLACE, which are small numbers.
static void nest(void *in, void *inout, int *count, ryk_datatype *type) {
  ryk_op op;
  ryk_op_create(nest, 1, &op);
  ryk_allreduce(RYK_IN_PLACE, inout, *count, *type, RYK_SUM, RYK_COMM_SELF);
  if (++*(int *)inout < *(int *)in) ryk_reduce_local(in, inout, *count, *type, op);
  ryk_op_free(&op);
}

static void recover(int number) { siglongjmp(recovery, number); }

static void *one_call(void *unused) {
  CHECK(ryk_barrier(RYK_COMM_SELF) == RYK_SUCCESS);
  return unused;
}

// Counts the library's threads whose status or timer slack holds a text.
static int threads_with(const char *file, const char *text) {
  int found = 0;
  DIR *tasks = opendir("/proc/self/task");
  for (struct dirent *task; (task = readdir(tasks));) {
    char path[300], content[4096] = "";
    if (atoi(task->d_name) == 0 || atoi(task->d_name) == getpid()) continue;
    snprintf(path, sizeof path, "/proc/%s/%s", task->d_name, file);
    FILE *stream = fopen(path, "r");
    CHECK(stream && fread(content, 1, sizeof content - 1, stream) > 0);
    found += strstr(content, text) != NULL;
    fclose(stream);
  }
  closedir(tasks);
  return found;
}

// How often the library's threads have gone to sleep.
static long wake_ups(void) {
  struct rusage all, own;
  getrusage(RUSAGE_SELF, &all), getrusage(RUSAGE_THREAD, &own);
  return all.ru_nvcsw - own.ru_nvcsw;
}

int main(int argc, char **argv) {
  struct sigaction before[NSIG], after;
  struct rlimit files;
  sigset_t mask;
  threadprivate[argc] = 1;
  CHECK(ryk_wtime() > 0 && status_field("Threads:") == 1);

  getrlimit(RLIMIT_NOFILE, &files), files.rlim_cur = 100, setrlimit(RLIMIT_NOFILE, &files);
  sigemptyset(&mask), sigaddset(&mask, SIGCHLD), sigaddset(&mask, SIGUSR2), sigprocmask(SIG_SETMASK, &mask, NULL);
  cpu_set_t cpu;
  CPU_ZERO(&cpu);
  CPU_SET(sched_getcpu(), &cpu);
  SCENARIO("affinity") CHECK(sched_setaffinity(0, sizeof cpu, &cpu) == 0);
  SCENARIO("broken-pipe") {
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    signal(SIGPIPE, big_frame), setenv("RYK_MISSPELT", "draws a warning", 1);
  }
  SCENARIO("early-handler") signal(SIGALRM, big_frame);
  SCENARIO("early-fault-handler") signal(SIGSEGV, recover);
  SCENARIO("floats") fesetround(FE_UPWARD), feclearexcept(FE_ALL_EXCEPT), feenableexcept(FE_ALL_EXCEPT);
  SCENARIO("setenv") setenv("RYK_SURPLUS", "sideways", 1);
  for (int s = 1; s < 32; s++) sigaction(s, NULL, &before[s]);
  int slack = prctl(PR_GET_TIMERSLACK);
  ryk_init(&argc, &argv);

  SCENARIO("state") {
    for (int s = 1; s < 32; s++) sigaction(s, NULL, &after), CHECK(after.sa_handler == before[s].sa_handler);
    sigprocmask(SIG_SETMASK, NULL, &mask);
    for (int s = 1; s < 32; s++) CHECK(sigismember(&mask, s) == (s == SIGCHLD || s == SIGUSR2));
    getrlimit(RLIMIT_NOFILE, &files);
    CHECK(files.rlim_cur == 100 && prctl(PR_GET_TIMERSLACK) == slack && !getenv("GOMAXPROCS"));
    CHECK(system("test $(ulimit -n) = 100") == 0);
    // A blocked signal stays pending: none of the library's threads takes it.
    const int sent[] = {SIGUSR2, SIGCHLD, SIGPROF, SIGURG, SIGPIPE, SIGQUIT, SIGSTKFLT, SIGRTMIN};
    for (int i = 0; i < COUNT(sent); i++) sigaddset(&mask, sent[i]), sigprocmask(SIG_BLOCK, &mask, NULL), kill(getpid(), sent[i]);
    usleep(20000), sigpending(&mask);
    for (int i = 0; i < COUNT(sent); i++) CHECK(sigismember(&mask, sent[i]));
  }
  SCENARIO("affinity") {
    char list[64];
    ryk_bind(WORLD, NULL);
    snprintf(list, sizeof list, "Cpus_allowed_list:\t%d\n", sched_getcpu());
    CHECK(threads_with("status", list) == threads_with("status", "Name:"));
  }
  SCENARIO("broken-pipe") CHECK(delivered == 1);
  SCENARIO("nested") {
    int depth = 500, reached = 0, one = 1;
    nest(&depth, &reached, &one, &(ryk_datatype){RYK_INT});
    CHECK(reached == depth);
  }
  SCENARIO("old-calls") {
    CHECK(sigset(SIGUSR1, big_frame) == SIG_DFL && sigset(SIGUSR1, SIG_HOLD) == big_frame && raise(SIGUSR1) == 0 && delivered == 0);
    CHECK(sigset(SIGUSR1, big_frame) == SIG_HOLD && delivered == 1);
    CHECK(sysv_signal(SIGUSR1, big_frame) == big_frame && raise(SIGUSR1) == 0 && ssignal(SIGUSR1, big_frame) == SIG_DFL);
    CHECK(sigaction(SIGUSR1, NULL, &after) == 0 && after.sa_flags & SA_RESTART && after.sa_flags & SA_ONSTACK);
    siginterrupt(SIGUSR1, 1), signal(SIGUSR1, big_frame);
    CHECK(sigaction(SIGUSR1, NULL, &after) == 0 && !(after.sa_flags & SA_RESTART));
    CHECK(signal(SIGKILL, big_frame) == SIG_ERR && signal(999, big_frame) == SIG_ERR && errno == EINVAL);
  }
  // Left alone, Go's monitor wakes thousands of times a second. On an idle core it wakes early with the program's own timers.
  SCENARIO("wake-ups") {
    int rank;
    ryk_comm_rank(WORLD, &rank);
    long first = wake_ups();
    double start = ryk_wtime();
    for (int i = 0; i < 1000; i++) usleep(1000), ryk_barrier(WORLD);
    for (int i = 0; i < 100; i++) usleep(rank ? 0 : 10000), ryk_barrier(WORLD);
    CHECK(wake_ups() - first < 100 + 200 * (ryk_wtime() - start));
  }
  // Reading another thread's timer slack takes privilege.
  SCENARIO("monitor") CHECK(threads_with("timerslack_ns", "250000000") == 1);
  SCENARIO("early-handler") weather_signals();
  SCENARIO("signal") signal(SIGALRM, big_frame), weather_signals();
  SCENARIO("sigaction") sigaction(SIGALRM, &(struct sigaction){.sa_handler = big_frame}, NULL), weather_signals();
  SCENARIO("bsd_signal") bsd_signal(SIGALRM, big_frame), weather_signals();
  SCENARIO("sigset") sigset(SIGALRM, big_frame), weather_signals();
  SCENARIO("sysv_signal") sysv_signal(SIGALRM, big_frame_again), weather_signals();
  SCENARIO("small-signal-stack") {
    stack_t small = {.ss_sp = malloc(32 << 10), .ss_size = 32 << 10}, old;
    CHECK(sigaltstack(&small, &old) == 0 && old.ss_flags == SS_DISABLE);
    signal(SIGALRM, big_frame), weather_signals();
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &old) == 0 && old.ss_sp == small.ss_sp);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL), delivered = 0, weather_signals();
  }
  SCENARIO("late-fault-handler") signal(SIGSEGV, recover);
  if (strstr(argv[1], "fault-handler"))
    for (volatile int i = 0; i < 3; i++)
      if (sigsetjmp(recovery, 1) != SIGSEGV) *(volatile int *)(uintptr_t)argc = 0, exit(99);
  SCENARIO("floats") {
    int rank;
    ryk_comm_rank(WORLD, &rank);
    double x[] = {rank ? 0x1p-60 : 1, DBL_MAX}, y[2];
    long double wide[] = {rank ? 0x1p-70L : 1, LDBL_MAX}, wide_sum[2];
    ryk_allreduce(x, y, 2, RYK_DOUBLE, RYK_SUM, WORLD);
    ryk_allreduce(wide, wide_sum, 2, RYK_LONG_DOUBLE, RYK_SUM, WORLD);
    ryk_wtime();
    CHECK(fetestexcept(FE_ALL_EXCEPT) == 0 && fegetround() == FE_UPWARD && fegetexcept() == FE_ALL_EXCEPT);
    CHECK(y[0] == 1 && y[1] > DBL_MAX && wide_sum[0] == 1 && wide_sum[1] > LDBL_MAX);
  }
  SCENARIO("threads") {
    long mapped = 0;
    for (int i = 0; i < 300; i++) {
      pthread_t thread;
      CHECK(pthread_create(&thread, NULL, one_call, NULL) == 0 && pthread_join(thread, NULL) == 0);
      if (i == 20) mapped = status_field("VmSize:");
    }
    CHECK(status_field("VmSize:") - mapped < 200 << 10);
  }
  SCENARIO("fork") {
    int status;
    if (fork() == 0) _exit(ryk_barrier(RYK_COMM_SELF));
    CHECK(wait(&status) > 0 && WEXITSTATUS(status) == RYK_ERR_OTHER);
  }
  ryk_finalize();
  puts("undisturbed");
  return 0;
}
