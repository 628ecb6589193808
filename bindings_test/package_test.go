package bindings_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/capi/spec"
)

// buildProject builds a CMake project that has one language. Offloading is tested on a GPU, by gpu/run.sh.
func buildProject(t *testing.T, source string) string {
	folder, flags := t.TempDir(), strings.Join(strict, " ")+" -foffload=disable"
	command{"cmake", "-S", source, "-B", folder, "-DCMAKE_PREFIX_PATH=" + prefix, "-DCMAKE_BUILD_TYPE=Release",
		"-DCMAKE_C_FLAGS=" + flags, "-DCMAKE_Fortran_FLAGS=" + flags}.succeeds(t)
	command{"cmake", "--build", folder}.succeeds(t)
	return folder
}

func TestExamplesBuildWithFindPackageAndCheckThemselves(t *testing.T) {
	for _, language := range []string{"c", "fortran"} {
		folder := buildProject(t, "../examples/"+language)
		examples := []string{"heat", "pi", "share", "whereami", "ordered", "listener", "ring", "queues", "offload"}
		for _, example := range examples {
			path := filepath.Join(folder, example)
			assert.Contains(t, command{"env", "-C", folder, path}.succeeds(t), "correct\n", "%s alone", path)
			assert.Contains(t, ranks(3, "env", "-C", folder, path).succeeds(t), "correct\n", path)
		}
		assert.Contains(t, ranks(5, folder+"/heat").succeeds(t), "residual 7.26019756", "as on one rank")
		assert.Regexp(t,
			`rank 2 is 2 of 3 on node 0 \(\S+\), CPUs \S+, GPU 0 \(Tesla K40c, GPU-0{8}-\S+\), shared by 2\n`,
			fakeMachine(t, "44").with(ranks(3, folder+"/whereami")...).succeeds(t))

		// A search for the site's MPI would stop the build on a machine that has only its run-time files.
		assert.NotContains(t, command{"cmake", "-N", "-LA", folder}.succeeds(t), "MPIEXEC")
		assert.Contains(t, command{"cmake", "-LA", "-DWITH_SITE_MPI=ON", folder}.succeeds(t), "MPIEXEC")
		command{"cmake", "--build", folder, "--target", "beside"}.succeeds(t)
	}
}

func TestPlainOpenACCNamesNeverShadowARealRuntime(t *testing.T) {
	for language, extension := range map[string]string{"C": "c", "Fortran": "f90"} {
		source, err := filepath.Abs("programs/plain_acc." + extension)
		require.NoError(t, err)
		project := t.TempDir()
		require.NoError(t, os.WriteFile(project+"/CMakeLists.txt", fmt.Appendf(nil, `
cmake_minimum_required(VERSION 3.20)
project(Plain LANGUAGES %s)
find_package(Rankyoke 0.1 REQUIRED)
foreach(name ours theirs)
  add_executable(${name} "%s")
  target_link_libraries(${name} PRIVATE Rankyoke::OpenACC)
endforeach()
target_compile_options(theirs PRIVATE -fopenacc)
target_link_options(theirs PRIVATE -fopenacc)
`, language, source), 0o644))
		folder := buildProject(t, project)
		assert.Equal(t, "Rankyoke\n", command{folder + "/ours"}.succeeds(t), language)
		assert.Equal(t, "GNU\n", command{folder + "/theirs"}.succeeds(t), language)
	}
}

func TestLibraryExportsOnlyItsCallsAndNeedsOnlyLibc(t *testing.T) {
	library := prefix + "/lib/librankyoke.so"
	wanted := []string{
		"sigaction", "sigaltstack", "siginterrupt", "signal", "bsd_signal", "ssignal", "sysv_signal", "__sysv_signal",
		"sigset", "ryk_private_see_items", "ryk_private_has_gaps", "ryk_private_item_size", "ryk_private_touch",
	}
	for _, call := range spec.Calls() {
		wanted = append(wanted, call.Symbol())
	}
	exported := command{"nm", "-D", "--defined-only", "--format=just-symbols", library}.succeeds(t)
	assert.ElementsMatch(t, wanted, strings.Fields(exported))
	for line := range strings.Lines(command{"nm", "-D", "--undefined-only", library}.succeeds(t)) {
		assert.Regexp(t, `@GLIBC_| w `, line)
	}
	for line := range strings.Lines(command{"readelf", "-d", library}.succeeds(t)) {
		if strings.Contains(line, "NEEDED") {
			assert.Regexp(t, `\[(libc|libdl|libpthread|ld-linux\S*)\.so`, line)
		}
	}
	assert.Contains(t, command{"LD_BIND_NOW=1", program(t, "module.f90")}.succeeds(t), "correct")
}

// Once any package can call a method by its name, as text/template does, the linker keeps every method.
// That costs each rank a fifth of a MiB.
func TestLibraryLetsTheLinkerDropUnusedMethods(t *testing.T) {
	symbols := strings.Fields(command{"nm", "--format=just-symbols", prefix + "/lib/librankyoke.so"}.succeeds(t))
	assert.True(t, slices.Contains(symbols, "runtime.mallocgc"), "Go's symbols are missing")
	assert.False(t, slices.Contains(symbols, "reflect.Value.MethodByName"))
}

func TestHeaderIsPlainCAndCPlusPlus(t *testing.T) {
	headers := []string{prefix + "/include/rankyoke.h", mpiHome() + "/include/mpi-ext.h"}
	for _, compiler := range []command{{"gcc", "-std=c89", "-xc"}, {"g++", "-xc++"}} {
		compiler.with(strict...).with("-pedantic", "-fsyntax-only").with(headers...).succeeds(t)
	}
}
