// Queries, answered from what Go has published. They take no lock and need no other thread,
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

static bool comm_field(ryk_comm comm, int shift, int *out) {
  uintptr_t handle = (uintptr_t)comm;
  uint64_t entry = __atomic_load_n(&ryk_answers.comms[handle % (sizeof ryk_answers.comms / sizeof entry)], __ATOMIC_ACQUIRE);
  return phase() == running && entry != 0 && entry >> 32 == handle && answer(out, entry >> shift & 0xffff);
}

bool ryk_cached_comm_rank(ryk_comm comm, int *rank) { return comm_field(comm, 0, rank); }

bool ryk_cached_comm_size(ryk_comm comm, int *size) { return comm_field(comm, 16, size); }

int ryk_private_use_standard_names(void) {
  __atomic_store_n(&ryk_answers.standard_names, 1, __ATOMIC_RELAXED);
  return RYK_SUCCESS;
}

static double seconds(int (*read_clock)(clockid_t, struct timespec *)) {
  struct timespec t;
  read_clock(CLOCK_MONOTONIC, &t);
  ryk_float_state host = ryk_float_reset();
  volatile double result = (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
  ryk_float_restore(host);
  return result;
}

double ryk_wtime(void) { return seconds(clock_gettime); }

double ryk_wtick(void) { return seconds(clock_getres); }

// Before Go has counted the devices, a child does: starting Go here would need other threads. It gives 0 on any trouble.
static uint32_t ask_child(void) {
  uint32_t word = 0;
  int ends[2], host_errno = errno;
  if (pipe2(ends, O_CLOEXEC) != 0) return 0;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child;
  bool spawned = posix_spawn(&child, ryk_command(), &actions, NULL, (char *[]){"rankyoke", "probe", "devices", NULL}, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (spawned) {
    if (TEMP_FAILURE_RETRY(read(ends[0], &word, sizeof word)) != sizeof word) word = 0;
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
  }
  close(ends[0]);
  errno = host_errno;
  return word;
}

struct devices {
  bool known, gpu_in_use;
  int count, chosen;
};

static struct devices devices(void) {
  uint32_t word = __atomic_load_n(&ryk_answers.devices, __ATOMIC_ACQUIRE);
  if (!word) {
    uint32_t found = ask_child();
    if (__atomic_compare_exchange_n(&ryk_answers.devices, &word, found, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) word = found;
  }
  return (struct devices){word >> 31, word >> 30 & 1, word & 0xfff, (int)(word >> 12 & 0xfff) - 1};
}

static bool by_type(int *out, ryk_acc_device_t type, bool wants_count) {
  int on_host = wants_count ? 1 : 0, on_none = on_host - 1;
  if (type == ryk_acc_device_host) return answer(out, on_host);
  if (type == ryk_acc_device_none || type == ryk_acc_device_radeon) return answer(out, on_none);
  if (type != ryk_acc_device_nvidia && type != ryk_acc_device_not_host && type != ryk_acc_device_default) return false;
  struct devices d = devices();
  if (type == ryk_acc_device_default && d.count == 0) return d.known && answer(out, on_host);
  return d.known && answer(out, wants_count ? d.count : d.chosen);
}

bool ryk_cached_acc_get_num_devices(int *count, ryk_acc_device_t type) { return by_type(count, type, true); }

bool ryk_cached_acc_get_device_num(int *number, ryk_acc_device_t type) { return by_type(number, type, false); }

bool ryk_cached_acc_get_device_type(int *type) {
  struct devices d = devices();
  return d.known && answer(type, d.gpu_in_use ? ryk_acc_device_nvidia : ryk_acc_device_host);
}
