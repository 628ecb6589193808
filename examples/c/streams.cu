/* Ten kernels on ten CUDA streams, or on as many as the argument says. Did they run at the same time?
     nvcc streams.cu -o streams -I$PREFIX/include -L$PREFIX/lib -lrankyoke -Xlinker -rpath=$PREFIX/lib
     ./streams && rankyoke trace streams.json
     ./streams 1 && rankyoke trace streams.json */
#include <math.h>
#include <rankyoke.h>
#include <stdio.h>
#include <stdlib.h>

enum { kernels = 10, steps = 20000 };

/* One thread, so that a GPU has room for all ten. Later kernels take longer. */
__global__ void find_root(double *roots, int k) {
  double x = 1;
  for (int step = 0; step < steps * (k + 4); step++) x += (k + 2 - x * x) * 0.01;
  roots[k] = x;
}

int main(int argc, char **argv) {
  int count = argc > 1 ? atoi(argv[1]) : kernels;
  if (count < 1 || count > kernels) return fputs("usage: streams [NUMBER_OF_STREAMS, up to 10]\n", stderr), 1;
  cudaStream_t streams[kernels];
  double *on_device, roots[kernels];
  if (cudaMalloc(&on_device, sizeof roots) != cudaSuccess) return fputs("there is no GPU to use\n", stderr), 1;
  for (int i = 0; i < count; i++) cudaStreamCreate(&streams[i]);

  /* A kernel's first launch may wait for the whole GPU, so it must not be behind the gate. */
  find_root<<<1, 1>>>(on_device, 0);
  cudaDeviceSynchronize();

  ryk_trace_start("streams.json");
  ryk_trace_gate_close();
  ryk_trace_begin("submit");
  for (int k = 0; k < kernels; k++) {
    char name[32];
    cudaStream_t stream = streams[k % count];
    snprintf(name, sizeof name, "kernel %d", k + 1);
    ryk_trace_cuda_begin(name, stream);
    find_root<<<1, 1, 0, stream>>>(on_device, k);
    ryk_trace_cuda_end(stream);
  }
  ryk_trace_end();
  ryk_trace_gate_open();
  ryk_trace_begin("wait");
  cudaDeviceSynchronize();
  ryk_trace_end();
  ryk_trace_stop();

  if (cudaMemcpy(roots, on_device, sizeof roots, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  cudaFree(on_device);
  for (int k = 0; k < kernels; k++)
    if (!(fabs(roots[k] - sqrt(k + 2.0)) < 1e-10)) return 1;
  puts("correct");
  return 0;
}
