#!/bin/bash
# Compares our declarations with the vendors'. conda-forge has both: cuda-cudart-dev_linux-64 12 and mpich 5.
# Usage: check.sh CUDA_12_HEADER MPI_ABI_HEADER
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
abi=$root/core/gpu/cuda/abi
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# Constants and signatures are checked against NVIDIA's header, and layouts are printed with each header.
cat >"$work/cuda.c" <<'END'
#include <stddef.h>
#include <stdio.h>
#define VALUE(name, value) _Static_assert(name == value, #name);
#include "values.h"
#ifdef CUDA_VERSION
#define CALL(name, symbol, parameters, arguments) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(symbol), CUresult parameters), #name);
#include "calls.h"
#endif
#define SHOW(type, field) printf("%s %zu %zu\n", #type, sizeof(type), offsetof(type, field));
int main(void) {
  SHOW(CUDA_MEMCPY2D, dstHost) SHOW(CUDA_MEMCPY3D, dstPitch) SHOW(CUDA_MEMCPY3D_PEER, dstContext) SHOW(CUuuid, bytes)
  SHOW(CUDA_ARRAY_DESCRIPTOR, NumChannels) SHOW(CUDA_ARRAY3D_DESCRIPTOR, Flags) SHOW(CUDA_HOST_NODE_PARAMS, userData)
  SHOW(CUDA_MEMSET_NODE_PARAMS, width) SHOW(CUDA_KERNEL_NODE_PARAMS, extra)
}
END
gcc -Wno-deprecated-declarations -include "$1" -iquote "$abi" "$work/cuda.c" -o "$work/theirs"
gcc -include "$abi/cuda.h" -iquote "$abi" "$work/cuda.c" -o "$work/ours"
diff <("$work/theirs") <("$work/ours")

"$root/bindings_test/abi/values.sh" "$2" | diff - "$root/bindings_test/abi/mpi-abi-values.txt"
echo "Both agree."
