#!/bin/bash
# Builds the GPU tests, with OpenACC loops for NVIDIA GPUs, into a folder that needs no Go or gfortran to run.
# Usage: bundle.sh PREFIX FOLDER
set -euo pipefail
here=$(realpath "$(dirname "$0")")
prefix=$1 folder=$2
rm -rf "$folder"
mkdir -p "$folder/bin" "$folder/lib"
cp "$prefix/bin/rankyoke" "$folder/bin"
cp "$prefix/lib/librankyoke.so.0" "$folder/lib"
cp "$here/run.sh" "$here/binding.sh" "$here/buffers.sh" "$here/runtime.cu" "$folder"
cp "$here/prebuilt.sh" "$here/arrays.py" "$folder"
mkdir "$folder/lib/rankyoke"
cp -a "$prefix/lib/rankyoke/abi" "$folder/lib/rankyoke"
for library in libgomp.so.1 libgomp-plugin-nvptx.so.1 libgfortran.so.5 libquadmath.so.0; do
  cp "$(gfortran -print-file-name=$library)" "$folder/lib"
done
flags=(-O2 -Wall -Wextra -Werror -no-pie -I"$prefix/include" -L"$prefix/lib")
offload=(-fopenacc -foffload=nvptx-none)
for example in heat share; do
  gfortran -J"$folder" "${flags[@]}" "${offload[@]}" "$here/../../examples/fortran/$example.f90" -o "$folder/$example-fortran" -lrankyoke_fortran -lrankyoke
  gcc "${flags[@]}" "${offload[@]}" "$here/../../examples/c/$example.c" -o "$folder/$example-c" -lrankyoke -lm
done
gcc "${flags[@]}" "${offload[@]}" "$here/steered.c" -o "$folder/steered" -lrankyoke
gcc "${flags[@]}" "$here/../programs/devices.c" -o "$folder/devices" -lrankyoke
openmp=(-fopenmp -foffload=nvptx-none -foffload-options=-latomic)
gcc "${flags[@]}" "${openmp[@]}" "$here/../../examples/c/offload.c" -o "$folder/offload-c" -lrankyoke
gfortran "${flags[@]}" "${openmp[@]}" "$here/../../examples/fortran/offload.f90" -o "$folder/offload-fortran" \
  -lrankyoke_fortran -lrankyoke
gcc "${flags[@]}" "${openmp[@]}" "$here/early_target.c" -o "$folder/early_target" -lrankyoke
# The fake driver only lends its names to the link. The program loads the real one.
gcc -shared -fPIC -Wl,-soname,libcuda.so.1 "$here"/../fakes/{driver,memory,kernels}.c -o "$folder/names.so"
gcc "${flags[@]}" "$here/../programs/local_rank.c" "$folder/names.so" -o "$folder/local_rank"
rm "$folder/names.so"
mpi=$prefix/lib/rankyoke/mpi/bin
for program in traffic exchanges datatypes nonblocking intercomms views windows on_gpu; do
  "$mpi/mpicc" -O2 "$here/../programs/mpi/$program.c" -o "$folder/$program" -lm
done
"$mpi/mpicc" "${flags[@]}" "${offload[@]}" "$here/../programs/mpi/offloaded.c" -o "$folder/offloaded"
"$mpi/mpifort" -J"$folder" "${flags[@]}" "$here/../programs/mpi/on_gpu.f90" -o "$folder/on_gpu-fortran" -lrankyoke_fortran -lrankyoke
go test -c -tags cu,netgo -trimpath -ldflags=-s -o "$folder/nccl.test" "$here/../../core/gpu/nccl"
"$here/trace-bundle.sh" "$prefix" "$folder"
echo "Copy $folder to a machine with one idle GPU, nvcc and Open MPI, and start run.sh there."
