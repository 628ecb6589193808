// A fake NVIDIA driver, built as both libnvidia-ml.so.1 and libcuda.so.1.
//   FAKE_GPUS    a letter for each GPU in PCI order: 4 is a K40, 2 a K20, and x an exclusive K40. GPU i is GPU-0000000i-...
//   FAKE_STATE   a folder, which gets a file context.GPU.PID for each live context and probe.PID for each start of NVML
//   FAKE_NVML    what nvmlInit returns, or hang
// As in the real driver, CUDA numbers the fastest first and reads its mask once.
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"

static const char *models(void) { return getenv("FAKE_GPUS"); }
static int total(void) { return strlen(models()); }
static void uuid_of(int gpu, char *text) { sprintf(text, "GPU-%08x-0000-0000-0000-000000000000", gpu); }

const char *state_file(const char *kind) {
  static __thread char path[4096];
  snprintf(path, sizeof path, "%s/%s.%d", getenv("FAKE_STATE"), kind, (int)getpid());
  return path;
}

static const char *context_file(int gpu) {
  char kind[32];
  sprintf(kind, "context.%d", gpu);
  return state_file(kind);
}

static int holders(int gpu, unsigned *pids) {
  int count = 0, on;
  DIR *folder = opendir(getenv("FAKE_STATE"));
  for (struct dirent *file; (file = readdir(folder));)
    if (sscanf(file->d_name, "context.%d.%u", &on, &pids[count]) == 2 && on == gpu) count++;
  closedir(folder);
  return count;
}

int nvmlInit_v2(void) {
  const char *result = getenv("FAKE_NVML");
  while (result && strcmp(result, "hang") == 0) pause();
  close(creat(state_file("probe"), 0600));
  return result ? atoi(result) : 0;
}
int nvmlShutdown(void) { return 0; }
int nvmlSystemGetDriverVersion(char *text) { return strcpy(text, "470.00"), 0; }
int nvmlSystemGetCudaDriverVersion(int *version) { return *version = 11040, 0; }
int nvmlDeviceGetCount_v2(int *count) { return *count = total(), 0; }
static char cards[most];
int nvmlDeviceGetHandleByIndex_v2(int gpu, char **card) { return *card = cards + gpu, 0; }
int nvmlDeviceGetName(char *card, char *text) { return strcpy(text, models()[card - cards] == '2' ? "Tesla K20c" : "Tesla K40c"), 0; }
int nvmlDeviceGetUUID(char *card, char *text) { return uuid_of(card - cards, text), 0; }
int nvmlDeviceGetPciInfo_v3(char *card, unsigned *info) { return info[5] = 0xe0 + (card - cards), 0; }
int nvmlDeviceGetCudaComputeCapability(char *card, int *major, int *minor) { return (void)card, *major = 3, *minor = 5, 0; }
int nvmlDeviceGetComputeMode(char *card, int *mode) { return *mode = models()[card - cards] == 'x' ? 3 : 0, 0; }
int nvmlDeviceGetMemoryInfo(char *card, uint64_t *memory) {
  return memory[0] = memory[1] = (uint64_t)(models()[card - cards] == '2' ? 4742 : 11441) << 20, 0;
}
int nvmlDeviceGetComputeRunningProcesses_v3(char *card, unsigned *count, unsigned (*processes)[6]) {
  unsigned pids[256], found = holders(card - cards, pids);
  if (found > *count) return 7;
  for (*count = 0; *count < found; ++*count) processes[*count][0] = pids[*count];
  return 0;
}

static int started, visible[most], count, retained[most], active[most];
static __thread int *current, *pushed;
int resets;

int cuInit(void) {
  if (started) return count ? 0 : no_device;
  int order[most], n = 0;
  for (int slow = 0; slow < 2; slow++)
    for (int gpu = 0; gpu < total(); gpu++)
      if ((models()[gpu] == '2') == slow) order[n++] = gpu;
  const char *mask = getenv("CUDA_VISIBLE_DEVICES");
  int found = mask ? 0 : n;
  if (!mask) memcpy(visible, order, sizeof order);
  for (const char *entry = mask; entry && *entry; entry = strchr(entry, ',') ? strchr(entry, ',') + 1 : NULL)
    visible[found++] = *entry == 'G' ? strtol(entry + 4, NULL, 16) : order[atoi(entry)];
  count = found, started = 1;
  return cuInit();
}
int cuDeviceGetCount(int *n) { return *n = count, count ? 0 : not_initialized; }
int cuDeviceGetUuid_v2(unsigned char *uuid, int device) { return memset(uuid, 0, 16), uuid[3] = visible[device], 0; }
int cuDevicePrimaryCtxRetain(int **context, int device) {
  unsigned pids[256];
  if (!active[device] && models()[visible[device]] == 'x' && holders(visible[device], pids)) return busy;
  close(creat(context_file(visible[device]), 0600));
  return retained[device]++, active[device] = 1, *context = active + device, 0;
}
int cuDevicePrimaryCtxReset_v2(int device) {
  if (forget_memory) forget_memory();
  return resets++, active[device] = 0, unlink(context_file(visible[device])), 0;
}
int cuDevicePrimaryCtxRelease_v2(int device) { return --retained[device] ? 0 : cuDevicePrimaryCtxReset_v2(device); }
int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is) { return *flags = 0, *is = active[device], 0; }
int cuCtxSetCurrent(int *context) { return current = context, 0; }
int cuCtxPushCurrent_v2(int *context) { return pushed = current, current = context, 0; }
int cuCtxPopCurrent_v2(int **context) { return *context = current, current = pushed, 0; }
int cuCtxGetCurrent(int **context) { return *context = current, 0; }
int cuCtxGetApiVersion(int *context, unsigned *version) { return *version = 3020, context && *context ? 0 : no_context; }
int usable(void) { return current && *current ? 0 : no_context; }
int cuCtxGetDevice(int *device) { return usable() ? no_context : (*device = current - active, 0); }
