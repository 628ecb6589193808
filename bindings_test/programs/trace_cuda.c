// Spans on CUDA streams, through the driver. It runs on a real GPU and on fakes/timeline.c.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <rankyoke.h>
#include <unistd.h>

#include "scenario.h"

int cuInit(unsigned);
int cuDevicePrimaryCtxRetain(void **, int);
int cuDevicePrimaryCtxReset_v2(int);
int cuCtxSetCurrent(void *);
int cuCtxGetCurrent(void **);
int cuStreamCreate(void **, unsigned);
int cuStreamDestroy_v2(void *);
int cuStreamSynchronize(void *);
int cuStreamQuery(void *);
int cuCtxSynchronize(void);
int cuModuleLoadData(void **, const void *);
int cuModuleGetFunction(void **, void *, const char *);
int cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **,
                   void **);
int cuStreamBeginCapture_v2(void *, int);
int cuStreamEndCapture(void *, void **);

static const char ptx[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry spin(.param .u64 nanoseconds) {\n"
    "  .reg .u64 %now, %until;\n  .reg .pred %early;\n"
    "  ld.param.u64 %until, [nanoseconds];\n  mov.u64 %now, %globaltimer;\n  add.u64 %until, %until, %now;\n"
    "again:\n  mov.u64 %now, %globaltimer;\n  setp.lt.u64 %early, %now, %until;\n  @%early bra again;\n  ret;\n}\n";

static void *kernel, *streams[10];

static void spin(void *stream, uint64_t microseconds) {
  uint64_t nanoseconds = 1000 * microseconds;
  CHECK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&nanoseconds}, NULL) == 0);
}

static void start_gpu(void) {
  void *context, *module;
  CHECK(cuInit(0) == 0 && cuDevicePrimaryCtxRetain(&context, 0) == 0 && cuCtxSetCurrent(context) == 0);
  CHECK(cuModuleLoadData(&module, ptx) == 0 && cuModuleGetFunction(&kernel, module, "spin") == 0);
  for (int i = 0; i < COUNT(streams); i++) CHECK(cuStreamCreate(&streams[i], 1) == 0);
  spin(NULL, 1);
  CHECK(cuCtxSynchronize() == 0);
}

static void traced(const char *name, void *stream, uint64_t microseconds) {
  ryk_trace_cuda_begin(name, stream);
  spin(stream, microseconds);
  ryk_trace_cuda_end(stream);
}

static void *without_context(void *stream) {
  void *current;
  ryk_trace_cuda_begin("other thread", stream);
  ryk_trace_cuda_end(stream);
  CHECK(cuCtxGetCurrent(&current) == 0 && current == NULL);
  return NULL;
}

int main(int argc, char **argv) {
  enum { not_ready = 600 };
  SCENARIO("first-call") {
    ryk_trace_cuda_begin("before any context", NULL);
    start_gpu();
    ryk_trace_cuda_end(NULL);
    puts("correct");
    return 0;
  }
  start_gpu();

  // Each kernel would be over before the next was submitted, but for the gate.
  SCENARIO("gated") {
    for (int round = 0; round < 2; round++) {
      ryk_trace_gate_close();
      for (int k = 0; k < 10; k++) {
        traced((char[]){'k', '0' + k, 0}, streams[k % atoi(argv[2])], 10000);
        usleep(15000);
      }
      CHECK(cuStreamQuery(streams[0]) == not_ready);
      ryk_trace_gate_open();
      CHECK(cuCtxSynchronize() == 0);
    }
  }
  SCENARIO("clock")
    for (int i = 0; i < 8; i++) {
      ryk_trace_begin("round");
      traced("inside", streams[i % 2], 1000);
      CHECK(cuCtxSynchronize() == 0);
      usleep(50);
      ryk_trace_end();
      usleep(120000);
    }
  SCENARIO("shapes") {
    pthread_t thread;
    ryk_trace_cuda_begin("outer", NULL);
    traced("legacy", (void *)1, 2000);
    ryk_trace_cuda_end(NULL);
    traced("per thread", (void *)2, 2000);
    CHECK(pthread_create(&thread, NULL, without_context, streams[0]) == 0 && pthread_join(thread, NULL) == 0);
    traced("destroyed", streams[1], 50000);
    CHECK(cuStreamDestroy_v2(streams[1]) == 0);
  }
  SCENARIO("many") {
    for (int i = 0; i < 50000; i++) traced("tiny", streams[i % 3], 1);
  }
  SCENARIO("waits-behind-gate") {
    ryk_trace_gate_close();
    traced("held", streams[0], 100);
    CHECK(cuStreamSynchronize(streams[0]) == 0);
    ryk_trace_gate_open();
  }
  SCENARIO("fills-queue") {
    ryk_trace_gate_close();
    for (int i = 0; i < 5000; i++) traced("held", streams[0], 1);
    ryk_trace_gate_open();
  }
  SCENARIO("never-opened") {
    ryk_init(NULL, NULL);
    ryk_trace_gate_close();
    traced("held", streams[0], 100);
    ryk_finalize();
  }
  SCENARIO("reset") {
    traced("lost", streams[0], 100);
    CHECK(cuCtxSynchronize() == 0 && cuDevicePrimaryCtxReset_v2(0) == 0);
    start_gpu();
    traced("after reset", streams[0], 100);
  }
  SCENARIO("capture") {
    void *graph;
    traced("before", streams[1], 100);
    usleep(150000);
    CHECK(cuStreamBeginCapture_v2(streams[0], 0) == 0);
    traced("captured", streams[0], 100);
    traced("beside", streams[1], 100);
    CHECK(cuStreamEndCapture(streams[0], &graph) == 0);
  }
  SCENARIO("openacc") {
    void *(*stream_of_queue)(int) = (void *(*)(int))dlsym(RTLD_DEFAULT, "acc_get_cuda_stream");
    ryk_trace_gate_close();
    for (int queue = -1; queue < 3; queue++) {
      ryk_trace_acc_begin("queued", queue);
      spin(stream_of_queue(queue), 10000);
      ryk_trace_acc_end(queue);
    }
    ryk_trace_gate_open();
  }
  SCENARIO("endless") traced("endless", streams[0], 100000000);
  SCENARIO("queue-number") ryk_trace_cuda_begin("k", (void *)7);
  SCENARIO("unbegun") ryk_trace_cuda_end(streams[0]);
  CHECK(scenarios_run);
  puts("correct");
}
