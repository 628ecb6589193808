// Streams, events and kernels for the fake driver, and OpenACC queues on top of them that behave like libgomp's.
// Nothing runs: a kernel takes as many nanoseconds as its first argument says, and each call works out how far the
// streams have got. The GPU's clock is 200 parts in a million fast. A handle from before a reset, or memory that a
// stream still needs, ends the process. Build it with -DcuDevicePrimaryCtxReset_v2=reset_context, which lets it wrap
// that call of driver.c.
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#include "driver.h"

#undef cuDevicePrimaryCtxReset_v2
int reset_context(int device);
int cuInit(void);
int cuCtxSetCurrent(int *context);
int cuDevicePrimaryCtxRetain(int **context, int device);

enum { in_progress = 600, spoilt_capture = 901, relaxed = 2, queue_length = 1024, most_lanes = 64 };

struct event {
  int generation;
  uint64_t recorded, reached;
  double time;
};

struct work {
  double submitted, length;
  struct event *event;
  uint64_t serial;
  volatile uint32_t *word;
  uint32_t wanted;
};

static struct lane {
  struct work queue[queue_length];
  unsigned head, tail;
  double free_at;
  int capturing;
} lanes[most_lanes];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// The first three lanes are the default streams.
static int lanes_made = 3;
// This counts the resets, and serves as the id of the context.
static int generation = 1;
static int captures, spoilt;
static int *owner;
static __thread int capture_mode;

static double gpu_time(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (t.tv_sec * 1e9 + t.tv_nsec) * 1.0002;
}

static struct lane *lane_of(void *stream) { return (uintptr_t)stream > 2 ? stream : &lanes[(uintptr_t)stream & 2]; }

// Returns how much work is left on a stream, or on them all.
static unsigned advance(struct lane *only) {
  unsigned left = 0;
  pthread_mutex_lock(&lock);
  double now = gpu_time();
  for (struct lane *l = lanes; l < lanes + lanes_made; l++) {
    for (; l->head != l->tail; l->head++) {
      struct work *w = &l->queue[l->head % queue_length];
      double end = w->word ? now : (l->free_at > w->submitted ? l->free_at : w->submitted) + w->length;
      if (end > now || (w->word && *w->word < w->wanted)) break;
      l->free_at = end;
      if (w->event && w->event->recorded == w->serial) {
        w->event->reached = w->serial;
        w->event->time = end;
      }
    }
    if (!only || l == only) left += l->tail - l->head;
  }
  pthread_mutex_unlock(&lock);
  return left;
}

static int submit(void *stream, struct work work) {
  struct lane *l = lane_of(stream);
  if (usable() || l->capturing) return usable();
  while (advance(l) == queue_length) sched_yield();
  pthread_mutex_lock(&lock);
  work.submitted = gpu_time();
  l->queue[l->tail++ % queue_length] = work;
  pthread_mutex_unlock(&lock);
  return 0;
}

static int finish(struct lane *only) {
  while (advance(only)) sched_yield();
  return usable();
}

int cuDevicePrimaryCtxReset_v2(int device) {
  generation++;
  return reset_context(device);
}

int cuCtxGetId(int *context, unsigned long long *id) {
  *id = generation;
  return context && *context ? 0 : no_context;
}

int cuCtxSynchronize(void) { return finish(NULL); }

int cuStreamCreate(struct lane **stream) {
  assert(lanes_made < most_lanes);
  cuCtxGetCurrent(&owner);
  *stream = &lanes[lanes_made++];
  return usable();
}

int cuStreamDestroy_v2(void) { return 0; }
int cuStreamGetCtx(void *stream, int **context) {
  (void)stream;
  *context = owner;
  return 0;
}

int cuStreamSynchronize(void *stream) { return finish(lane_of(stream)); }
int cuStreamQuery(void *stream) { return advance(lane_of(stream)) ? in_progress : 0; }
int cuStreamWaitValue32_v2(void *stream, uint32_t *word, uint32_t wanted) {
  return submit(stream, (struct work){.word = word, .wanted = wanted});
}

int cuStreamBeginCapture_v2(void *stream) {
  captures++;
  lane_of(stream)->capturing = 1;
  return 0;
}

int cuStreamEndCapture(void *stream) {
  captures--;
  lane_of(stream)->capturing = 0;
  return spoilt ? spoilt_capture : 0;
}

int cuStreamIsCapturing(void *stream, int *state) {
  *state = lane_of(stream)->capturing;
  return 0;
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
  *mode = __atomic_exchange_n(&capture_mode, *mode, __ATOMIC_RELAXED);
  return 0;
}

int cuMemHostRegister_v2(void) { return usable(); }
int cuMemHostUnregister(void) {
  assert(advance(NULL) == 0);
  return usable();
}

int cuMemHostGetDevicePointer_v2(void **on_device, void *page) {
  *on_device = page;
  return usable();
}

static struct event *live(struct event *event) {
  assert(event->generation == generation);
  return event;
}

int cuEventCreate(struct event **event) {
  static int made;
  made++;
  // The library must use its events again.
  assert(made < 8 * queue_length);
  *event = calloc(1, sizeof **event);
  (*event)->generation = generation;
  return usable();
}

int cuEventDestroy_v2(struct event *event) {
  live(event)->generation = 0;
  return 0;
}

int cuEventRecord(struct event *event, void *stream) {
  live(event)->recorded++;
  return submit(stream, (struct work){.event = event, .serial = event->recorded});
}

int cuEventQuery(struct event *event) {
  spoilt |= captures && capture_mode != relaxed;
  advance(NULL);
  return live(event)->reached == event->recorded ? 0 : in_progress;
}

int cuEventElapsedTime(float *milliseconds, struct event *start, struct event *end) {
  if (cuEventQuery(start) || cuEventQuery(end)) return in_progress;
  *milliseconds = (end->time - start->time) / 1e6;
  return 0;
}

int cuModuleLoadData(void) { return usable(); }
int cuModuleGetFunction(void **kernel) {
  *kernel = lanes;
  return usable();
}

int cuLaunchKernel(void *kernel, int a, int b, int c, int d, int e, int f, int shared, void *stream,
                   uint64_t **arguments) {
  if (!kernel || a * b * c * d * e * f != 1 || shared) return invalid_value;
  return submit(stream, (struct work){.length = *arguments[0]});
}

static void *queues[most_lanes];
int acc_get_device_type(void) { return 5; }
int acc_is_present(void) {
  int *context;
  cuInit();
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  return 0;
}

void *acc_get_cuda_stream(int async) { return queues[async + 2]; }
int acc_set_cuda_stream(int async, void *stream) {
  queues[async + 2] = stream;
  return 1;
}
