# make demo runs the Fortran solver; make test runs every linter and test. Each installs what it lacks.
# make quick runs the Go packages' own tests, and installs nothing.
BUILD := $(CURDIR)/build
PREFIX := $(BUILD)/install
MPI_BIN := $(PREFIX)/lib/rankyoke/mpi/bin
LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
STRICT := -Wall -Wextra -Werror
BENCH_RANKS ?= 2
BENCH_FLAGS = -O2 -Wl,-rpath,'$$ORIGIN/../../install/lib'
BENCH_CC = "$(MPI_BIN)/mpicc" $(BENCH_FLAGS)
BESIDE = $(BENCH_FLAGS) -I"$(PREFIX)/include" -L"$(PREFIX)/lib" -lrankyoke
OPENMPI_MPICC ?= mpicc.openmpi
MPICH_MPICC ?= mpicc.mpich
export INTEL_MPI ?= /opt/intel/oneapi/mpi/latest

# The environment in which CMakeLists.txt builds, so that the two share Go's cache.
export CGO_CPPFLAGS := "-I$(CURDIR)/core/gpu/cuda/abi"
export CGO_CFLAGS := -O2 -Wno-deprecated-declarations
export CGO_LDFLAGS := "-L$(CURDIR)/core/gpu/cuda/abi"
export PATH := $(PREFIX)/bin:$(PATH)
GO_FLAGS := -tags cu,netgo -trimpath

.PHONY: all examples demo quick test lint test-tools gpu-tools peers bench bench-more bench-gpu bench-programs
.PHONY: package test-aarch64 test-slurm test-gpu check-abi clean
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all:
	@.ci/need cmake=cmake gfortran=gfortran pkg-config=pkg-config
	cmake -S . -B "$(BUILD)/cmake" >/dev/null
	cmake --build "$(BUILD)/cmake"
	cmake --install "$(BUILD)/cmake" --prefix "$(PREFIX)" >/dev/null

examples: all
	for language in c fortran; do \
	  cmake -S examples/$$language -B "$(BUILD)/examples/$$language" -DCMAKE_PREFIX_PATH="$(PREFIX)" -DCMAKE_BUILD_TYPE=Release >/dev/null && \
	  cmake --build "$(BUILD)/examples/$$language" >/dev/null || exit; \
	done

demo: examples
	"$(PREFIX)/bin/rankyoke" run -n 4 --show "$(BUILD)/examples/fortran/heat"

peers:
	@.ci/need mpirun.mpich=mpich /usr/include/$(shell uname -m)-linux-gnu/mpich/mpi.h=libmpich-dev \
	  mpirun.openmpi=openmpi-bin /usr/lib/$(shell uname -m)-linux-gnu/openmpi/include/mpi.h=libopenmpi-dev

gpu-tools:
	@.ci/need $(shell uname -m)-linux-gnu-accel-nvptx-none-gcc-$(shell gcc -dumpversion)=gcc-$(shell gcc -dumpversion)-offload-nvptx,libgomp-plugin-nvptx1 \
	  /usr/include/CL/cl.h=ocl-icd-opencl-dev

test-tools: peers gpu-tools
	@.ci/need cmake=cmake gfortran=gfortran g++=g++ pkg-config=pkg-config shellcheck=shellcheck gdb=gdb flang-new-19=flang-19 ip=iproute2 \
	  valgrind=valgrind clang=clang /etc/OpenCL/vendors/pocl.icd=pocl-opencl-icd \
	  zsh=zsh fish=fish /usr/share/bash-completion/bash_completion=bash-completion git=git dpkg-deb=dpkg meson=meson \
	  man=man-db modulecmd=environment-modules \
	  /usr/include/hdf5/mpich/hdf5.h=libhdf5-mpich-dev /usr/include/fftw3-mpi.h=libfftw3-mpi-dev /usr/include/fftw3.h=libfftw3-dev

build/tools/golangci-lint:
	@echo "Installing golangci-lint in $(@D)"
	env -u CGO_CPPFLAGS -u CGO_CFLAGS -u CGO_LDFLAGS GOBIN="$(CURDIR)/$(@D)" go install $(LINTER)

# Test programs and examples are compiled with STRICT by the tests that run them.
lint: test-tools build/tools/golangci-lint
	! gofmt -l capi core bindings_test 2>&1 | grep .
	go vet $(GO_FLAGS) ./...
	go vet -trimpath ./...
	GOARCH=arm64 CGO_ENABLED=0 go vet ./core/base/shm ./core/place/bind
	build/tools/golangci-lint run ./...
	shellcheck -x .ci/run .ci/need $$(find core bindings_test packaging -name '*.sh')
	mkdir -p "$(BUILD)/lint"
	cd capi && go tool cgo -objdir "$(BUILD)/lint" main.go
	$(CC) $(STRICT) -fsyntax-only -I"$(BUILD)/lint" -Icapi -Icore/gpu/cuda/abi $$(find capi core -name '*.c' ! -path 'capi/layers/*')
	for abi in mpich openmpi; do $(CC) $(STRICT) -fsyntax-only -Icapi/layers/$$abi capi/layers/*.c capi/layers/$$abi/*.c || exit; done
	$(CC) $(STRICT) -fsyntax-only capi/layers/standard/*.c
	$(CC) $(STRICT) -fsyntax-only -Iinclude -Icapi/standard/include bindings_test/bench/*.c
	gfortran $(STRICT) -std=f2018 -fsyntax-only -J"$(BUILD)/lint" fortran/rankyoke.f90 fortran/openacc.f90 fortran/mpi_f08.f90
	gfortran $(STRICT) -std=gnu -fsyntax-only -J"$(BUILD)/lint" fortran/mpi.f90

# The site engine's tests are left out, because they start real MPIs.
quick:
	! gofmt -l capi core bindings_test 2>&1 | grep .
	go test $(GO_FLAGS) $$(go list ./capi/... ./core/... | grep -v /engine/site)

test: lint
	go test $(GO_FLAGS) -count=1 -p 1 -timeout 60m ./...
	go test $(GO_FLAGS) -race -gcflags='rankyoke/...=-d=checkptr=0' -count=1 -run Threads ./core/mpi

bench-programs: all peers
	for source in bench windows subarray footprint device; do \
	  mkdir -p "$(BUILD)/bench/$$source" && \
	  $(BENCH_CC) bindings_test/bench/$$source.c -o "$(BUILD)/bench/$$source/rankyoke" && \
	  $(OPENMPI_MPICC) -O2 bindings_test/bench/$$source.c -o "$(BUILD)/bench/$$source/openmpi" && \
	  $(MPICH_MPICC) -O2 bindings_test/bench/$$source.c -o "$(BUILD)/bench/$$source/mpich" || exit; \
	done
	bindings_test/bench/intel.sh "$(MPICH_MPICC)" "$(BUILD)/bench" bench windows subarray footprint
	for source in growth exact idle; do $(BENCH_CC) bindings_test/bench/$$source.c -o "$(BUILD)/bench/bench/$$source" -lm || exit; done
	$(OPENMPI_MPICC) bindings_test/bench/site.c -o "$(BUILD)/bench/bench/site-openmpi" $(BESIDE)
	$(MPICH_MPICC) bindings_test/bench/site.c -o "$(BUILD)/bench/bench/site-mpich" $(BESIDE)

bench: bench-programs
	@.ci/need gnuplot=gnuplot-nox
	ARGUMENTS=apart bindings_test/bench/compare.sh "$(BUILD)/bench/bench" $(BENCH_RANKS) >"$(BUILD)/bench/apart.md"
	bindings_test/bench/summary.sh "$(BUILD)/bench/apart.md" "$(BUILD)/bench/speedup.svg"
	bindings_test/bench/compare.sh "$(BUILD)/bench/bench" $(BENCH_RANKS) >"$(BUILD)/bench/in-a-row.md"
	bindings_test/bench/summary.sh "$(BUILD)/bench/in-a-row.md"
	@echo "Every time is in apart.md and in-a-row.md in $(BUILD)/bench, and the first is plotted in speedup.svg."

# The other figures of docs/performance.md.
bench-more: bench-programs
	bindings_test/bench/jobs.sh "$(BUILD)/bench"
	bindings_test/bench/compare.sh "$(BUILD)/bench/windows" 2
	ARGUMENTS="apart fresh 1024-1048576" bindings_test/bench/compare.sh "$(BUILD)/bench/bench" $(BENCH_RANKS)
	ARGUMENTS="apart alloc-mem reduce allreduce" bindings_test/bench/compare.sh "$(BUILD)/bench/bench" $(BENCH_RANKS)
	ARGUMENTS="apart together 8-1024 bcast scatter gather reduce" bindings_test/bench/compare.sh "$(BUILD)/bench/bench" $(BENCH_RANKS)
	ARGUMENTS=memory bindings_test/bench/compare.sh "$(BUILD)/bench/footprint" $(BENCH_RANKS)
	bindings_test/bench/compare.sh "$(BUILD)/bench/subarray" $(BENCH_RANKS)
	bindings_test/bench/site.sh "$(BUILD)/bench/bench" $(BENCH_RANKS)
	bindings_test/bench/growth.sh "$(BUILD)/bench/bench/growth"
	bindings_test/bench/layer.sh "$(PREFIX)" "$(BUILD)/bench/layer"
	"$(BUILD)/bench/bench/exact"
	rankyoke run -n 2 "$(BUILD)/bench/bench/idle"

# Needs a GPU, and an Open MPI that is CUDA-aware.
bench-gpu: bench-programs
	rm "$(BUILD)/bench/device/mpich"
	OPENMPI_BTL="smcuda --mca opal_cuda_support 1" bindings_test/bench/compare.sh "$(BUILD)/bench/device" $(BENCH_RANKS)
	ARGUMENTS="apart cuda 8-1024" bindings_test/bench/compare.sh "$(BUILD)/bench/bench" $(BENCH_RANKS)
	ARGUMENTS=cuda bindings_test/bench/site.sh "$(BUILD)/bench/bench" $(BENCH_RANKS)

package:
	packaging/package.sh "$(BUILD)"

test-aarch64:
	bindings_test/aarch64.sh "$(BUILD)"

# Needs root, to run a Slurm of its own in namespaces.
test-slurm: all peers
	bindings_test/slurm.sh "$(PREFIX)"

# Builds $(BUILD)/gpu, which holds all that bindings_test/gpu/run.sh needs on a GPU machine without Go or gfortran.
test-gpu: all gpu-tools
	bindings_test/gpu/bundle.sh "$(PREFIX)" "$(BUILD)/gpu"

# Compares our declarations with NVIDIA's CUDA 12 header and the MPI standard ABI's.
check-abi:
	bindings_test/abi/check.sh "$(CUDA_HEADER)" "$(MPI_ABI_HEADER)"

clean:
	rm -rf "$(BUILD)"
