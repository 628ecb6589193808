// A fake NVIDIA driver, built as both libnvidia-ml.so.1 and libcuda.so.1.
//   FAKE_GPUS    a letter for each GPU in PCI order, from enum model. GPU i is GPU-0000000i-...
//   FAKE_STATE   a folder, which gets context.GPU.PID for each context and probe.PID for each start of NVML
//   FAKE_NVML    what nvmlInit returns, or hang
//   FAKE_MPS     if set, contexts belong to an MPS server, which is process 1
// As in the real driver, CUDA numbers the fastest first and reads its mask once.
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"

enum model {
  k40 = '4',
  k20 = '2',
  exclusive_k40 = 'x',
  integrated = 'g',  // a GB10, which has no memory size and no PCI address
  lost = 'l',        // fallen off the bus
  partitioned = 'm', // in MIG mode, with two instances: MIG-0000010i-... and MIG-0000020i-...
};

// A unit is a GPU's number, plus 0x100 or 0x200 for one of its instances.
enum { instance_step = 0x100, instances = 2, most_holders = 256, mps_server = 1 };

static int total(void) { return strlen(getenv("FAKE_GPUS")); }
static enum model model_of(int unit) { return getenv("FAKE_GPUS")[unit % instance_step]; }

const char *state_file(const char *kind) {
  static __thread char path[4096];
  snprintf(path, sizeof path, "%s/%s.%d", getenv("FAKE_STATE"), kind, (int)getpid());
  return path;
}

static const char *context_file(int unit) {
  char kind[32];
  sprintf(kind, "context.%d", unit);
  return state_file(kind);
}

// holders lists the live processes that have a context on a unit.
static unsigned holders(int unit, unsigned *pids) {
  unsigned count = 0;
  DIR *folder = opendir(getenv("FAKE_STATE"));
  for (struct dirent *file = readdir(folder); file && count < most_holders; file = readdir(folder)) {
    int on;
    if (sscanf(file->d_name, "context.%d.%u", &on, &pids[count]) != 2) continue;
    if (on == unit && kill(pids[count], 0) == 0) count++;
  }
  closedir(folder);
  return count;
}

// NVML. A handle points into handles, at its unit.

enum { nvml_not_supported = 3, nvml_not_found = 6, nvml_too_small = 7, nvml_gpu_is_lost = 15 };

static char handles[(instances + 1) * instance_step];
static int unit_of(const char *handle) { return handle - handles; }

int nvmlInit_v2(void) {
  const char *result = getenv("FAKE_NVML");
  while (result && strcmp(result, "hang") == 0) pause();
  close(creat(state_file("probe"), 0600));
  return result ? atoi(result) : 0;
}

int nvmlShutdown(void) { return 0; }

int nvmlSystemGetDriverVersion(char *text) {
  strcpy(text, "470.00");
  return 0;
}

int nvmlSystemGetCudaDriverVersion(int *version) {
  *version = 11040;
  return 0;
}

int nvmlSystemGetProcessName(unsigned pid, char *text) {
  strcpy(text, pid == mps_server ? "nvidia-cuda-mps-server" : "./app");
  return 0;
}

int nvmlDeviceGetCount_v2(int *count) {
  *count = total();
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(int gpu, char **handle) {
  *handle = handles + gpu;
  return model_of(gpu) == lost ? nvml_gpu_is_lost : 0;
}

int nvmlDeviceGetName(char *handle, char *text) {
  enum model model = model_of(unit_of(handle));
  strcpy(text, model == k20 ? "Tesla K20c" : model == integrated ? "NVIDIA GB10" : "Tesla K40c");
  return 0;
}

int nvmlDeviceGetUUID(char *handle, char *text) {
  int unit = unit_of(handle);
  sprintf(text, "%s-%08x-0000-0000-0000-000000000000", unit < instance_step ? "GPU" : "MIG", unit);
  return 0;
}

int nvmlDeviceGetPciInfo_v3(char *handle, unsigned *info) {
  enum { bus = 5 };
  if (model_of(unit_of(handle)) == integrated) return nvml_not_supported;
  info[bus] = 0xe0 + unit_of(handle);
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(char *handle, int *major, int *minor) {
  (void)handle;
  *major = 3;
  *minor = 5;
  return 0;
}

int nvmlDeviceGetComputeMode(char *handle, int *mode) {
  enum { shared = 0, exclusive_process = 3 };
  *mode = model_of(unit_of(handle)) == exclusive_k40 ? exclusive_process : shared;
  return 0;
}

int nvmlDeviceGetMemoryInfo(char *handle, uint64_t *memory) {
  enum { total_bytes, free_bytes };
  enum model model = model_of(unit_of(handle));
  if (model == integrated) return nvml_not_supported;
  memory[total_bytes] = (uint64_t)(model == k20 ? 4742 : 11441) << 20;
  memory[free_bytes] = memory[total_bytes];
  return 0;
}

int nvmlDeviceGetMigMode(char *handle, unsigned *now, unsigned *pending) {
  if (model_of(unit_of(handle)) != partitioned) return nvml_not_supported;
  *now = 1;
  *pending = 1;
  return 0;
}

int nvmlDeviceGetMaxMigDeviceCount(char *handle, unsigned *slots) {
  (void)handle;
  *slots = 7;
  return 0;
}

int nvmlDeviceGetMigDeviceHandleByIndex(char *handle, unsigned slot, char **instance) {
  if (slot >= instances) return nvml_not_found;
  *instance = handle + (slot + 1) * instance_step;
  return 0;
}

struct process {
  unsigned pid;
  unsigned long long memory;
  unsigned gpu_instance, compute_instance;
};

static int list_processes(const unsigned *pids, unsigned found, unsigned *count, struct process *processes) {
  unsigned room = *count;
  *count = found;
  if (found > room) return nvml_too_small;
  for (unsigned i = 0; i < found; i++) processes[i] = (struct process){.pid = pids[i]};
  return 0;
}

// Under MPS this lists the server alone, which keeps its context when its clients have gone.
int nvmlDeviceGetComputeRunningProcesses_v3(char *handle, unsigned *count, struct process *processes) {
  unsigned pids[most_holders] = {mps_server};
  unsigned found = getenv("FAKE_MPS") ? 1 : holders(unit_of(handle), pids);
  return list_processes(pids, found, count, processes);
}

int nvmlDeviceGetMPSComputeRunningProcesses_v3(char *handle, unsigned *count, struct process *processes) {
  unsigned pids[most_holders];
  unsigned found = getenv("FAKE_MPS") ? holders(unit_of(handle), pids) : 0;
  return list_processes(pids, found, count, processes);
}

// CUDA. A context points to the flag that says whether it is alive: its device's place in primary or in created.

static bool started;
static int visible[most], count, retained[most], primary[most], created[most];
static __thread int *current, *pushed;
int resets;

// fastest_first lists the GPUs as CUDA numbers them.
static int fastest_first(int *order) {
  int n = 0;
  for (int slow = 0; slow < 2; slow++)
    for (int gpu = 0; gpu < total(); gpu++)
      if (model_of(gpu) != lost && (model_of(gpu) == k20) == slow) order[n++] = gpu;
  return n;
}

// A GPU in MIG mode stands for its first instance.
static void show(int unit) {
  bool whole = unit < instance_step;
  visible[count++] = whole && model_of(unit) == partitioned ? unit + instance_step : unit;
}

static void read_mask(void) {
  int order[most], n = fastest_first(order);
  const char *entry = getenv("CUDA_VISIBLE_DEVICES");
  for (int i = 0; !entry && i < n; i++) show(order[i]);
  while (entry && count < most) {
    int unit, number;
    if (sscanf(entry, "GPU-%x", &unit) == 1 || sscanf(entry, "MIG-%x", &unit) == 1) show(unit);
    else if (sscanf(entry, "%d", &number) == 1 && number >= 0 && number < n) show(order[number]);
    else return;
    entry = strchr(entry, ',');
    if (entry) entry++;
  }
}

int cuInit(void) {
  if (!started) read_mask();
  started = true;
  return count ? 0 : no_device;
}

int cuDeviceGetCount(int *n) {
  *n = count;
  return count ? 0 : not_initialized;
}

int cuDeviceGet(int *device, int ordinal) {
  enum { invalid_device = 101 };
  *device = ordinal;
  return ordinal >= 0 && ordinal < count ? 0 : invalid_device;
}

int cuDeviceGetUuid_v2(unsigned char *uuid, int device) {
  memset(uuid, 0, 16);
  uuid[2] = visible[device] / instance_step;
  uuid[3] = visible[device] % instance_step;
  return 0;
}

int cuDevicePrimaryCtxRetain(int **context, int device) {
  unsigned pids[most_holders];
  bool takes_one = model_of(visible[device]) == exclusive_k40 && !getenv("FAKE_MPS");
  if (!primary[device] && takes_one && holders(visible[device], pids) > 0) return busy;
  close(creat(context_file(visible[device]), 0600));
  retained[device]++;
  primary[device] = 1;
  *context = primary + device;
  return 0;
}

int cuDevicePrimaryCtxReset_v2(int device) {
  if (forget_memory) forget_memory();
  resets++;
  primary[device] = 0;
  unlink(context_file(visible[device]));
  return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  retained[device]--;
  return retained[device] ? 0 : cuDevicePrimaryCtxReset_v2(device);
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active) {
  *flags = 0;
  *is_active = primary[device];
  return 0;
}

int cuCtxCreate_v2(int **context, unsigned flags, int device) {
  (void)flags;
  close(creat(context_file(visible[device]), 0600));
  created[device] = 1;
  current = created + device;
  *context = current;
  return 0;
}

int cuCtxSetCurrent(int *context) {
  current = context;
  return 0;
}

int cuCtxPushCurrent_v2(int *context) {
  pushed = current;
  current = context;
  return 0;
}

int cuCtxPopCurrent_v2(int **context) {
  *context = current;
  current = pushed;
  return 0;
}

int cuCtxGetCurrent(int **context) {
  *context = current;
  return 0;
}

int cuCtxGetApiVersion(int *context, unsigned *version) {
  *version = 3020;
  return context && *context ? 0 : no_context;
}

int usable(void) { return current && *current ? 0 : no_context; }

int cuCtxGetDevice(int *device) {
  if (usable() != 0) return no_context;
  for (int i = 0; i < count; i++)
    if (current == primary + i || current == created + i) *device = i;
  return 0;
}
