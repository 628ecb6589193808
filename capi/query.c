// Queries and repeated flushes, answered from what Go has published. They take no lock and need no other thread,
// so a debugger can step through them with every other thread stopped.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "front.h"

struct ryk_answers ryk_answers;

// The phases of abi.Answers.
enum { before_init, running, finalized };

static int phase(void) { return __atomic_load_n(&ryk_answers.phase, __ATOMIC_ACQUIRE); }

// NULL, or a number passed in place of its address, is left for Go to report.
static bool answer(int *out, int value) {
  bool is_address = (uintptr_t)out >= 4096;
  if (is_address) *out = value;
  return is_address;
}

bool ryk_cached_initialized(int *flag) { return answer(flag, phase() != before_init); }

bool ryk_cached_finalized(int *flag) { return answer(flag, phase() == finalized); }

// A communicator's entry holds its handle in the upper half, and these two fields of 16 bits.
enum { rank_shift = 0, size_shift = 16 };

static bool answer_comm_field(ryk_comm comm, int shift, int *out) {
  uintptr_t handle = (uintptr_t)comm;
  uint64_t entry = __atomic_load_n(&ryk_answers.comms[handle % ryk_cached_comms], __ATOMIC_ACQUIRE);
  if (entry == 0 || entry >> 32 != handle) return false;
  return answer(out, entry >> shift & 0xffff);
}

bool ryk_cached_comm_rank(ryk_comm comm, int *rank) { return answer_comm_field(comm, rank_shift, rank); }

bool ryk_cached_comm_size(ryk_comm comm, int *size) { return answer_comm_field(comm, size_shift, size); }

// Most one-sided transfers are followed by a flush, and entering Go for it would take as long as the transfer.
bool ryk_cached_win_flush_all(ryk_win win) {
  struct ryk_flush_permit *permit = &ryk_answers.flushes;
  if (permit->win == 0 || permit->win != (uintptr_t)win || permit->left == 0) return false;
  if (!__atomic_load_n(permit->untraced, __ATOMIC_RELAXED)) return false;
  permit->left--;
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return true;
}

bool ryk_cached_win_flush(int rank, ryk_win win) {
  bool is_locked = (uint32_t)rank - ryk_answers.flushes.first < ryk_answers.flushes.ranks;
  return is_locked && ryk_cached_win_flush_all(win);
}

int ryk_private_use_standard_names(void) {
  __atomic_store_n(&ryk_answers.standard_names, 1, __ATOMIC_RELAXED);
  return RYK_SUCCESS;
}

// The conversion is inexact, which must neither trap nor leave a flag.
static double seconds(struct timespec time) {
  ryk_float_state host = ryk_float_reset();
  volatile double result = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
  ryk_float_restore(host);
  return result;
}

// Programs time single calls with this, and saving the float state would double its cost. So the time is cut to a
// double's 53 bits as an integer, after which the arithmetic is exact, and can neither trap nor leave a flag.
double ryk_wtime(void) {
  const uint64_t nanosecond = UINT64_MAX / 1000000000;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  uint64_t fraction = (uint64_t)now.tv_nsec * nanosecond >> 32;
  uint64_t ticks = (uint64_t)now.tv_sec << 32 | fraction;
  uint64_t excess = ticks >> 53;
  if (excess) ticks &= UINT64_MAX << (64 - __builtin_clzll(excess));
  return (double)(int64_t)ticks * 0x1p-32;
}

double ryk_wtick(void) {
  struct timespec resolution;
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return seconds(resolution);
}

// Returns 0 if the command cannot be started.
static pid_t start_probe(int output) {
  char *arguments[] = {"rankyoke", "probe", "devices", NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child;
  int failure = posix_spawn(&child, ryk_command(), &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  return failure ? 0 : child;
}

// Before Go has counted the devices, a child does, because starting Go here would need other threads.
// Returns the word of abi.Answers.Devices, or 0 on any trouble.
static uint32_t ask_child(void) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return 0;
  pid_t child = start_probe(ends[1]);
  close(ends[1]);
  uint32_t word = 0;
  if (child) {
    ssize_t length = TEMP_FAILURE_RETRY(read(ends[0], &word, sizeof word));
    if (length != sizeof word) word = 0;
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
  }
  close(ends[0]);
  return word;
}

struct devices {
  bool known, gpu_in_use;
  int count, chosen;
  ryk_acc_device_t kind;
};

static struct devices devices(void) {
  if (__atomic_load_n(&ryk_answers.devices, __ATOMIC_ACQUIRE) == 0) {
    int host_errno = errno;
    uint32_t found = ask_child();
    errno = host_errno;
    // If Go or another thread has answered meanwhile, that answer stands.
    uint32_t unknown = 0;
    __atomic_compare_exchange_n(&ryk_answers.devices, &unknown, found, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  }
  uint32_t word = __atomic_load_n(&ryk_answers.devices, __ATOMIC_ACQUIRE);
  return (struct devices){
      .known = word >> 31,
      .gpu_in_use = word >> 30 & 1,
      .count = word & 0xfff,
      .chosen = (int)(word >> 12 & 0xfff) - 1,
      .kind = word >> 29 & 1 ? ryk_acc_device_radeon : ryk_acc_device_nvidia,
  };
}

static struct devices devices_of_type(ryk_acc_device_t type) {
  const struct devices host = {.known = true, .count = 1, .chosen = 0};
  const struct devices none = {.known = true, .count = 0, .chosen = -1};
  switch (type) {
    case ryk_acc_device_host:
      return host;
    case ryk_acc_device_none:
      return none;
    case ryk_acc_device_nvidia:
    case ryk_acc_device_radeon: {
      struct devices gpus = devices();
      return gpus.known && gpus.kind != type ? none : gpus;
    }
    case ryk_acc_device_not_host:
      return devices();
    case ryk_acc_device_default: {
      struct devices gpus = devices();
      return gpus.known && gpus.count == 0 ? host : gpus;
    }
    default:
      return (struct devices){.known = false};
  }
}

bool ryk_cached_acc_get_num_devices(int *count, ryk_acc_device_t type) {
  struct devices found = devices_of_type(type);
  return found.known && answer(count, found.count);
}

bool ryk_cached_acc_get_device_num(int *number, ryk_acc_device_t type) {
  struct devices found = devices_of_type(type);
  return found.known && answer(number, found.chosen);
}

bool ryk_cached_acc_get_device_type(int *type) {
  struct devices gpus = devices();
  return gpus.known && answer(type, gpus.gpu_in_use ? gpus.kind : ryk_acc_device_host);
}
