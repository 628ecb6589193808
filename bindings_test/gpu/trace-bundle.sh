#!/bin/bash
# Adds what trace.sh needs to the folder that bundle.sh is making.
# Usage: trace-bundle.sh PREFIX FOLDER
set -euo pipefail
here=$(dirname "$0")
prefix=$1 folder=$2
examples=$here/../../examples
mkdir -p "$folder/include"
cp "$prefix/include/rankyoke.h" "$folder/include"
cp "$here/trace.sh" "$examples/c/streams.cu" "$here"/../programs/{check.h,scenario.h,trace_cuda.c} "$folder"
flags=(-O2 -Wall -Wextra -Werror -no-pie -I"$prefix/include" -L"$prefix/lib")
offload=(-fopenacc -foffload=nvptx-none)
gfortran -J"$folder" "${flags[@]}" "${offload[@]}" "$examples/fortran/queues.f90" -o "$folder/queues-fortran" \
  -lrankyoke_fortran -lrankyoke
gcc "${flags[@]}" "${offload[@]}" "$examples/c/queues.c" -o "$folder/queues-c" -lrankyoke
gcc "${flags[@]}" "${offload[@]}" "$here/trace_acc.c" -o "$folder/trace_acc" -lrankyoke
gcc "${flags[@]}" "$here/../programs/trace_opencl.c" -o "$folder/trace_opencl" -lrankyoke -lOpenCL
