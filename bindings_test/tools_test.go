package bindings_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
)

func TestProfilerReplacesACallFromCAndCPlusPlus(t *testing.T) {
	for _, compiler := range []command{{wrapper("mpicc")}, {wrapper("mpicxx"), "-xc++"}} {
		path := compiled(t, compiler.with(strict...), "profiled.c", "-rdynamic", "-Wl,--gc-sections", "-fvisibility=hidden")
		assert.Equal(t, "rank 0 of program 0: 1 barrier\n", command{path}.succeeds(t))
		assert.NotContains(t, strings.ToLower(command{"nm", "-D", "--format=just-symbols", path}.succeeds(t)), "mpi_init", "a site's MPI could find it")
	}
}

func TestACallThatWeLackFailsToLink(t *testing.T) {
	r := command{"env", wrapper("mpicc"), "-DONE_SIDED", "programs/mpi/profiled.c", "-o", t.TempDir() + "/program"}.run(t)
	assert.Positive(t, r.status)
	assert.Contains(t, r.stderr, "undefined reference to `MPI_Win_free'")
}

// requireKernels looks for the table without which libgomp refuses to start on a GPU.
func requireKernels(t *testing.T, path string) {
	t.Helper()
	require.Contains(t, command{"readelf", "--section-headers", "--wide", path}.succeeds(t), ".gnu.offload_funcs")
	require.Equal(t, "sum 5050\n", command{path}.succeeds(t))
}

func TestDroppingUnusedFunctionsKeepsGPUKernels(t *testing.T) {
	mpicc := command{wrapper("mpicc"), "-fopenacc", "-no-pie"}.with(strict...)
	requireKernels(t, compiled(t, mpicc, "offloaded.c", "-DONE_SIDED"))
	requireKernels(t, compiled(t, mpicc, "offloaded.c", "-fuse-ld=gold"))
}

func TestEveryCallHasItsTwins(t *testing.T) {
	symbols := "\n" + command{"nm", "--defined-only", "--format=just-symbols", mpiHome() + "/lib/librankyoke_mpi.a"}.succeeds(t)
	for _, call := range abi.StandardCalls() {
		wanted := []string{call, "P" + call}
		if !strings.HasSuffix(call, "2f") && !strings.HasSuffix(call, "2c") {
			wanted = append(wanted, strings.ToLower(call)+"_", "p"+strings.ToLower(call)+"_")
		}
		for _, symbol := range wanted {
			require.True(t, strings.Contains(symbols, "\n"+symbol+"\n"), symbol)
		}
	}
}

func TestCMakeFindsTheStandardNames(t *testing.T) {
	sources, err := filepath.Abs("programs/mpi")
	require.NoError(t, err)
	project := t.TempDir()
	require.NoError(t, os.WriteFile(project+"/CMakeLists.txt", fmt.Appendf(nil, `
cmake_minimum_required(VERSION 3.20)
project(Standard LANGUAGES C CXX Fortran)
if(MPI_HOME)
  find_package(MPI 3.1 REQUIRED)
  if(NOT (MPI_Fortran_HAVE_F77_HEADER AND MPI_Fortran_HAVE_F90_MODULE AND MPI_Fortran_HAVE_F08_MODULE AND MPIEXEC_EXECUTABLE MATCHES rankyoke))
    message(FATAL_ERROR "a part is missing")
  endif()
  set(c MPI::MPI_C)
  set(fortran MPI::MPI_Fortran)
else()
  find_package(Rankyoke REQUIRED)
  set(c Rankyoke::MPI)
  set(fortran Rankyoke::MPI_Fortran)
endif()
add_executable(profiled %[1]s/profiled.c)
add_executable(legacy %[1]s/legacy.f)
add_executable(bindings %[1]s/bindings.F90)
add_executable(offloaded %[1]s/offloaded.c)
target_compile_options(offloaded PRIVATE -fopenacc -DONE_SIDED)
target_link_libraries(offloaded PRIVATE ${c} -fopenacc)
target_compile_definitions(bindings PRIVATE F08)
target_link_libraries(profiled PRIVATE ${c})
target_link_libraries(legacy PRIVATE ${fortran})
target_link_libraries(bindings PRIVATE ${fortran})
`, sources), 0o644))
	for _, way := range []string{"-DMPI_HOME=" + mpiHome(), "-DCMAKE_PREFIX_PATH=" + prefix} {
		folder := t.TempDir()
		command{"cmake", "-S", project, "-B", folder, way}.succeeds(t)
		command{"cmake", "--build", folder}.succeeds(t)
		assert.Len(t, sortedLines(ranks(2, folder+"/profiled").succeeds(t)), 2)
		requireKernels(t, folder+"/offloaded")
		for _, name := range []string{"legacy", "bindings"} {
			assert.Equal(t, "correct\n", ranks(2, folder+"/"+name, folder+"/file").succeeds(t), way)
		}
	}
}

func TestWrappersAnswerBuildSystems(t *testing.T) {
	mpicc := command{wrapper("mpicc")}
	assert.Equal(t, "3.1\n", command{"sh", "-c", `echo MPI_VERSION.MPI_SUBVERSION | "$0" -include mpi.h -E -P - | tail -1 | tr -d ' '`, mpicc[0]}.succeeds(t))
	assert.Regexp(t, `^clang -m64 -I\S+/mpi/include .* -c "a b.c"\n$`, command{"RYK_CC= clang -m64 "}.with(mpicc...).with("-show", "-c", "a b.c").succeeds(t))
	assert.Contains(t, mpicc.with("-link_info").succeeds(t), " -lrankyoke_mpi -lrankyoke\n")
	assert.Contains(t, command{"RYK_CC=mpicc"}.with(mpicc...).with("--version").succeeds(t), "Free Software Foundation")
	mpicc.with("-showme:colour").fails(t, "-showme:colour is not a question")
	command{"RYK_FC=f95x", wrapper("mpif77"), "-c", "a.f"}.fails(t, `cannot run the Fortran compiler "f95x"`)
}

func TestMpiexecRunsJobScriptsAsTheyAre(t *testing.T) {
	path, folder := compiled(t, command{wrapper("mpicc")}, "profiled.c"), t.TempDir()
	assert.Equal(t, []string{"rank 0 of program 0: 1 barrier", "rank 1 of program 1: 1 barrier", "rank 2 of program 1: 1 barrier"},
		sortedLines(command{wrapper("mpirun"), "--allow-run-as-root", "--mca", "btl", "self", "--bind-to", "core", "-np", "1", path, ":", "-n", "2", path}.succeeds(t)))
	show := []string{"sh", "-c", "echo $OMPI_COMM_WORLD_LOCAL_RANK $MPI_LOCALRANKID $A $B $PWD"}
	run := command{wrapper("mpiexec"), "-x", "A=1", "-env", "B", "2", "-wdir", folder}.with(show...).with(":", "-env", "B=3", "-wdir", "/").with(show...)
	assert.Equal(t, []string{"0 0 1 2 " + folder, "1 1 1 3 /"}, sortedLines(run.succeeds(t)))
	assert.Regexp(t, `^GPU-\S+\nGPU-\S+\n$`, fakeMachine(t, "44").with(wrapper("mpirun"), "-n", "2", "printenv", "CUDA_VISIBLE_DEVICES").succeeds(t))
	command{wrapper("mpiexec"), "-host", "localhost,elsewhere", path}.fails(t, `the hosts include "elsewhere"`)
	command{wrapper("mpiexec"), "-n", "5000", path}.fails(t, "from 1 to 4096 ranks")
	command{wrapper("mpiexec"), "-wdir", "/nowhere", path}.fails(t, `"/nowhere" is not a folder`)
}

func TestDoctorListsTheCallsThatAProgramWouldMiss(t *testing.T) {
	for _, peer := range []string{"mpich", "openmpi"} {
		r := command{rankyoke, "doctor", compiled(t, command{"mpicc." + peer}, "profiled.c")}.run(t)
		assert.Equal(t, 1, r.status)
		assert.Contains(t, r.stdout, "Rankyoke lacks 1: MPI_Win_free\n")
		assert.Contains(t, command{rankyoke, "doctor", compiled(t, command{"mpifort." + peer}, "bindings.F90")}.succeeds(t), "Rankyoke has them all")
	}
	command{rankyoke, "doctor", "abi/check.sh"}.fails(t, "name the executable itself")
}
