// Ends a job with one report, without Go.
#define _GNU_SOURCE
#include "last_report.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// The library wraps sigaction, and this is the C library's own.
extern int __sigaction(int, const struct sigaction *, struct sigaction *);

// MPI's class for an error of no other class.
enum { exit_status = 16 };

// The first fields of shm.Header, which never move.
struct job_header {
  uint64_t nonce, version;
  int32_t reporter, ending;
};

static struct job_header *job;

static struct job_header *map_header(int descriptor, uint64_t nonce) {
  struct job_header found;
  if (pread(descriptor, &found, sizeof found, 0) != sizeof found || found.nonce != nonce) return NULL;
  void *mapped = mmap(NULL, sizeof found, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return mapped == MAP_FAILED ? NULL : mapped;
}

void host_share_reports(const char *address) {
  if (job) munmap(job, sizeof *job);
  job = NULL;
  int launcher, inherited;
  uint64_t nonce;
  if (!address || sscanf(address, "%d:%d:%" SCNx64, &launcher, &inherited, &nonce) != 3) return;
  job = map_header(inherited, nonce);
  if (job) return;

  // A wrapper has closed the descriptor.
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/fd/%d", launcher, inherited);
  int reopened = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
  if (reopened < 0) return;
  job = map_header(reopened, nonce);
  close(reopened);
}

// Gives -1 if no launcher says.
static int launched_rank(void) {
  static const char *const variables[] = {"RYK_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *value = getenv(variables[i]);
    if (value) return atoi(value);
  }
  return -1;
}

void host_let_first_rank_report(void) {
  if (!job && launched_rank() > 0) sleep(2);
}

static bool claim(int32_t *word, int32_t value) {
  int32_t unclaimed = 0;
  return __atomic_compare_exchange_n(word, &unclaimed, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static bool is_reporter;

static void leave(int unused) {
  (void)unused;
  if (job && is_reporter) claim(&job->ending, exit_status + 1);
  // Leaving at once would have the launcher kill the rank that is reporting.
  if (!is_reporter) sleep(5);
  _exit(exit_status);
}

// A stream's lock may be held for good, as it is inside a Fortran print statement. The alarm then ends the wait.
static void flush_output(void) {
  sigset_t only_alarm;
  sigemptyset(&only_alarm);
  sigaddset(&only_alarm, SIGALRM);
  __sigaction(SIGALRM, &(struct sigaction){.sa_handler = leave}, NULL);
  alarm(2);
  pthread_sigmask(SIG_UNBLOCK, &only_alarm, NULL);
  fflush(NULL);
  void (*flush_fortran)(int *) = (void (*)(int *))dlsym(RTLD_DEFAULT, "_gfortran_flush_i4");
  if (flush_fortran) flush_fortran(NULL);
}

static void write_report(const char *call, const char *cause, const char *remedy) {
  char speaker[32];
  int rank = launched_rank();
  if (rank >= 0) {
    snprintf(speaker, sizeof speaker, "on rank %d", rank);
  } else {
    snprintf(speaker, sizeof speaker, "in process %d", (int)getpid());
  }
  static char report[2048];
  int length = snprintf(report, sizeof report, "rankyoke: error %s%s%.100s: %.900s\n  remedy: %.900s\n", speaker,
                        call ? " in " : "", call ? call : "", cause, remedy);
  // There is nowhere to say that this has failed.
  (void)!write(STDERR_FILENO, report, length);
}

void host_end(const char *call, const char *cause, const char *remedy) {
  static int32_t speaking_thread;
  if (!claim(&speaking_thread, 1)) {
    sleep(10);
    _exit(exit_status);
  }
  is_reporter = !job || claim(&job->reporter, 1);
  if (is_reporter) write_report(call, cause, remedy);
  flush_output();
  leave(0);
  __builtin_unreachable();
}
