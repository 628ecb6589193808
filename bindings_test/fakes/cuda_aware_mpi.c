// Makes an MPI look CUDA-aware, when it is preloaded. It says so when MPI_Send is given GPU memory.
// Like Open MPI's smcuda between ranks that both see "device 0", it assumes peer access, and aborts if there is none:
// that is, if the fake machine has several GPUs.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int MPIX_Query_cuda_support(void) { return 1; }

// The host cannot read the fake driver's memory.
static bool on_gpu(const void *buffer) {
  int ends[2];
  if (pipe(ends)) abort();
  bool unreadable = write(ends[1], buffer, 1) < 0;
  close(ends[0]);
  close(ends[1]);
  return unreadable;
}

int PMPI_Send(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
  __typeof__(&PMPI_Send) real = dlsym(RTLD_NEXT, "PMPI_Send");
  if (count == 0 || !on_gpu(buffer)) return real(buffer, count, type, dest, tag, comm);
  if (strlen(getenv("FAKE_GPUS")) > 1) {
    fputs("The call to cuIpcOpenMemHandle failed: peer access is not supported\n", stderr);
    abort();
  }
  puts("the MPI was given GPU memory");
  int (*copy_to_host)(void *, const void *, size_t) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemcpyDtoH_v2");
  void *bytes = malloc(count);
  if (copy_to_host(bytes, buffer, count)) abort();
  int code = real(bytes, count, type, dest, tag, comm);
  free(bytes);
  return code;
}
