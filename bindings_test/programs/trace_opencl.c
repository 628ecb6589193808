// Spans from OpenCL events, on the first platform whose name has the second argument in it.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <rankyoke.h>
#include <unistd.h>

#include "scenario.h"

static const char *source =
    "kernel void churn(global uint *out, uint steps) { uint x = 1; while (steps--) x = x * x + steps; *out = x; }";
static cl_device_id device;
static cl_context context;
static cl_kernel kernel;

static cl_command_queue new_queue(cl_command_queue_properties properties) {
  cl_command_queue queue = clCreateCommandQueue(context, device, properties, NULL);
  CHECK(queue);
  return queue;
}

static cl_event launch(cl_command_queue queue, cl_uint steps) {
  static cl_mem results[10];
  static int turn;
  cl_mem *out = &results[turn++ % COUNT(results)];
  cl_event event;
  size_t one = 1;
  if (!*out) *out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof steps, NULL, NULL);
  CHECK(clSetKernelArg(kernel, 0, sizeof *out, out) == 0 && clSetKernelArg(kernel, 1, sizeof steps, &steps) == 0);
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, &event) == 0);
  return event;
}

static void traced(const char *name, cl_command_queue queue, cl_uint steps) {
  cl_event event = launch(queue, steps);
  ryk_trace_opencl_event(name, event);
  CHECK(clReleaseEvent(event) == 0);
}

static void start(const char *wanted) {
  cl_platform_id platforms[8];
  cl_uint count;
  char name[256];
  CHECK(clGetPlatformIDs(COUNT(platforms), platforms, &count) == 0);
  for (cl_uint i = 0; i < count && !device; i++)
    if (clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL) == 0 && strstr(name, wanted))
      clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  CHECK(device && (context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)));
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == 0 && (kernel = clCreateKernel(program, "churn", NULL)));
  cl_command_queue queue = new_queue(0);
  for (int i = 0; i < 10; i++) launch(queue, 1);
  CHECK(clFinish(queue) == 0);
}

int main(int argc, char **argv) {
  CHECK(argc > 2);
  start(argv[2]);
  cl_command_queue queues[10];
  for (int i = 0; i < COUNT(queues); i++) queues[i] = new_queue(CL_QUEUE_PROFILING_ENABLE);

  SCENARIO("gated") {
    int count = atoi(argv[3]);
    ryk_trace_gate_close();
    ryk_trace_begin("submit");
    for (int i = 0; i < count; i++) ryk_trace_opencl_hold(queues[i]);
    for (int k = 0; k < 10; k++) {
      traced((char[]){'k', '0' + k, 0}, queues[k % count], 5000000);
      CHECK(clFlush(queues[k % count]) == 0);
    }
    usleep(50000);
    ryk_trace_end();
    ryk_trace_gate_open();
    for (int i = 0; i < count; i++) CHECK(clFinish(queues[i]) == 0);
  }
  // Every other event is given long after its command is over.
  SCENARIO("clock")
    for (int i = 0; i < 8; i++) {
      ryk_trace_begin("round");
      cl_event event = launch(queues[0], 200000);
      if (i % 2) ryk_trace_opencl_event("inside", event);
      CHECK(clFinish(queues[0]) == 0);
      ryk_trace_end();
      usleep(60000);
      if (i % 2 == 0) ryk_trace_opencl_event("inside", event);
    }
  SCENARIO("out-of-order") {
    cl_command_queue queue = new_queue(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (int k = 0; k < 10; k++) traced("any order", queue, 5000000);
  }
  SCENARIO("waits-behind-gate") {
    ryk_trace_gate_close();
    ryk_trace_opencl_hold(queues[0]);
    traced("held", queues[0], 1000);
    CHECK(clFinish(queues[0]) == 0);
    ryk_trace_gate_open();
  }
  SCENARIO("no-profiling") traced("k", new_queue(0), 1);
  SCENARIO("user-event") ryk_trace_opencl_event("k", clCreateUserEvent(context, NULL));
  SCENARIO("null") ryk_trace_opencl_event("k", NULL);
  SCENARIO("open-gate") ryk_trace_opencl_hold(queues[0]);
  CHECK(scenarios_run);
  puts("correct");
}
