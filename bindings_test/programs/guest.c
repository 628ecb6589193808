// The library leaves its host as it found it.
#define _GNU_SOURCE
#include <dirent.h>
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <rankyoke.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define WORLD RYK_COMM_WORLD

static volatile sig_atomic_t delivered;
static sigjmp_buf recovery;
static __thread char threadprivate[4 << 20];

static void big_frame(int number) {
  volatile char frame[200 << 10];
  for (size_t i = 0; i < sizeof frame; i += 64) frame[i] = number;
  delivered++;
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

int main(int argc, char **argv) {
  struct sigaction before[NSIG], after;
  struct rlimit files;
  sigset_t mask;
  threadprivate[argc] = 1;
  CHECK(ryk_wtime() > 0 && status_field("Threads:") == 1);

  getrlimit(RLIMIT_NOFILE, &files), files.rlim_cur = 100, setrlimit(RLIMIT_NOFILE, &files);
  sigemptyset(&mask), sigaddset(&mask, SIGCHLD), sigaddset(&mask, SIGUSR2), sigprocmask(SIG_SETMASK, &mask, NULL);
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
    // A blocked signal stays pending: none of the library's threads takes it.
    kill(getpid(), SIGUSR2), usleep(20000), sigpending(&mask);
    CHECK(sigismember(&mask, SIGUSR2));
  }
  // Reading another thread's timer slack takes privilege.
  SCENARIO("monitor") CHECK(threads_with("timerslack_ns", "100000000") == 1);
  SCENARIO("late-handler") signal(SIGALRM, big_frame);
  if (strstr(argv[1], "y-handler") || strstr(argv[1], "e-handler")) {
    static double x[1000], y[1000];
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (long fewest = 0; fewest < 3000;) {
      long mine = delivered;
      x[999] = mine;
      ryk_allreduce(x, y, 1000, RYK_DOUBLE, RYK_MIN, WORLD);
      ryk_allreduce(&mine, &fewest, 1, RYK_LONG, RYK_MIN, WORLD);
      CHECK(y[999] == fewest);
    }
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
