// A CUDA runtime program that knows nothing of Rankyoke. It runs a kernel on device 0, before and after a reset.
#include <cstdio>

__global__ void answer(int *out) { *out = 42; }

static bool runs_kernel() {
  int *on_device, got = 0;
  if (cudaMalloc(&on_device, sizeof got) != cudaSuccess) return false;
  answer<<<1, 1>>>(on_device);
  return cudaMemcpy(&got, on_device, sizeof got, cudaMemcpyDeviceToHost) == cudaSuccess && got == 42;
}

int main() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) count = 0;
  bool ran = count > 0 && runs_kernel() && cudaDeviceReset() == cudaSuccess && runs_kernel();
  std::printf("sees %d, %s\n", count, ran ? "ran a kernel" : "ran nothing");
}
