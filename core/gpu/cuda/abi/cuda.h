// The slice of the CUDA 12 driver ABI that gorgonia.org/cu compiles against, so that no toolkit is needed.
// make check-abi compares it with NVIDIA's header.
#ifndef RANKYOKE_CUDA_H
#define RANKYOKE_CUDA_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

enum {
#define VALUE(name, value) name = value,
#include "values.h"
#undef VALUE
};

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef uint32_t cuuint32_t;
typedef struct { char bytes[16]; } CUuuid;
typedef struct { char reserved[64]; } CUipcMemHandle;
typedef void (*CUhostFn)(void *);

#define ENUM(name) typedef enum { name##_unused } name;
ENUM(CUresult) ENUM(CUaddress_mode) ENUM(CUarray_format) ENUM(CUdevice_P2PAttribute) ENUM(CUdevice_attribute)
ENUM(CUfilter_mode) ENUM(CUfunc_cache) ENUM(CUfunction_attribute) ENUM(CUjitInputType) ENUM(CUjit_option)
ENUM(CUlimit) ENUM(CUmem_advise) ENUM(CUmemorytype) ENUM(CUpointer_attribute) ENUM(CUsharedconfig)
#undef ENUM

#define HANDLE(name) typedef struct name##_st *name;
HANDLE(CUarray) HANDLE(CUcontext) HANDLE(CUevent) HANDLE(CUfunction) HANDLE(CUgraph) HANDLE(CUgraphExec)
HANDLE(CUgraphNode) HANDLE(CUkernel) HANDLE(CUlinkState) HANDLE(CUmodule) HANDLE(CUstream) HANDLE(CUsurfref)
HANDLE(CUtexref)
#undef HANDLE

#define MEMORY(end, qualifier) \
  CUmemorytype end##MemoryType; qualifier void *end##Host; CUdeviceptr end##Device; CUarray end##Array;
#define END_2D(end, qualifier) size_t end##XInBytes, end##Y; MEMORY(end, qualifier) size_t end##Pitch;
#define END_3D(end, qualifier, extra) \
  size_t end##XInBytes, end##Y, end##Z, end##LOD; MEMORY(end, qualifier) extra; size_t end##Pitch, end##Height;

typedef struct { END_2D(src, const) END_2D(dst, ) size_t WidthInBytes, Height; } CUDA_MEMCPY2D;
typedef struct {
  END_3D(src, const, void *reserved0) END_3D(dst, , void *reserved1) size_t WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D;
typedef struct {
  END_3D(src, const, CUcontext srcContext) END_3D(dst, , CUcontext dstContext) size_t WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D_PEER;
#undef MEMORY
#undef END_2D
#undef END_3D

typedef struct { size_t Width, Height; CUarray_format Format; unsigned NumChannels; } CUDA_ARRAY_DESCRIPTOR;
typedef struct {
  size_t Width, Height, Depth;
  CUarray_format Format;
  unsigned NumChannels, Flags;
} CUDA_ARRAY3D_DESCRIPTOR;
typedef struct { CUhostFn fn; void *userData; } CUDA_HOST_NODE_PARAMS;
typedef struct {
  CUdeviceptr dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
} CUDA_MEMSET_NODE_PARAMS;
typedef struct {
  CUfunction func;
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  void **kernelParams, **extra;
  CUkernel kern;
  CUcontext ctx;
} CUDA_KERNEL_NODE_PARAMS;

// Hidden, so that the program's own CUDA calls never reach our stubs, nor ours the program's.
#pragma GCC visibility push(hidden)
CUresult cuInit(unsigned flags);
#define CALL(name, symbol, parameters, arguments) CUresult name parameters;
#include "calls.h"
#undef CALL
#pragma GCC visibility pop

#endif
