package bindings_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProfilerReplacesACallFromCAndCPlusPlus(t *testing.T) {
	for _, compiler := range []command{{wrapper("mpicc")}, {wrapper("mpicxx"), "-xc++"}} {
		path := compiled(t, compiler.with(strict...), "profiled.c", "-rdynamic", "-Wl,--gc-sections",
			"-fvisibility=hidden")
		assert.Equal(t, "rank 0 of program 0: 1 barrier\n", command{path}.succeeds(t))
		exported := command{"nm", "-D", "--format=just-symbols", path}.succeeds(t)
		assert.NotContains(t, strings.ToLower(exported), "mpi_init", "a site's MPI could find it")
	}
}

// requireKernels looks for the table without which libgomp refuses to start on a GPU.
func requireKernels(t *testing.T, path string) {
	t.Helper()
	require.Contains(t, command{"readelf", "--section-headers", "--wide", path}.succeeds(t), ".gnu.offload_funcs")
	require.Equal(t, "sum 5050\n", command{path}.succeeds(t))
}

func TestWrappersKeepGPUKernelsWithAnyLinker(t *testing.T) {
	mpicc := command{wrapper("mpicc"), "-fopenacc", "-no-pie"}.with(strict...)
	for _, linker := range []string{"bfd", "gold"} {
		requireKernels(t, compiled(t, mpicc, "offloaded.c", "-fuse-ld="+linker))
	}
}

// requireOurPrograms runs what every project builds.
func requireOurPrograms(t *testing.T, folder string) {
	t.Helper()
	for _, name := range []string{"profiled", "legacy", "bindings"} {
		require.Contains(t, command{"readelf", "-d", folder + "/" + name}.succeeds(t), "librankyoke.so")
	}
	assert.Contains(t, ranks(2, folder+"/profiled").succeeds(t), "rank 1 of program 0")
	for _, name := range []string{"legacy", "bindings"} {
		assert.Equal(t, "correct\n", ranks(2, folder+"/"+name, folder+"/file").succeeds(t))
	}
}

func TestCMakeFindsTheStandardNames(t *testing.T) {
	for way, flag := range map[string]string{
		"FindMPI": "-DMPI_HOME=" + mpiHome(),
		"package": "-DCMAKE_PREFIX_PATH=" + prefix,
	} {
		t.Run(way, func(t *testing.T) {
			folder := t.TempDir()
			command{"cmake", "-S", "projects/cmake", "-B", folder, flag}.succeeds(t)
			command{"cmake", "--build", folder}.succeeds(t)
			requireOurPrograms(t, folder)
			requireKernels(t, folder+"/offloaded")
		})
	}
}

// Open MPI and MPICH are installed too, and Meson prefers what pkg-config knows to any wrapper.
func TestMesonFindsUsBesideOtherMPIs(t *testing.T) {
	folder := t.TempDir()
	meson := command{
		"PATH=" + mpiHome() + "/bin:" + os.Getenv("PATH"),
		"PKG_CONFIG_PATH=" + mpiHome() + "/lib/pkgconfig",
		"meson",
	}
	meson.with("setup", folder, "projects/meson").succeeds(t)
	meson.with("compile", "-C", folder, "-j", "2").succeeds(t)
	requireOurPrograms(t, folder)
	assert.Contains(t, command{"readelf", "-d", folder + "/profiled-cpp"}.succeeds(t), "librankyoke.so")
}

func TestOurMacrosGiveWayToThoseOfALibrary(t *testing.T) {
	bare := command{"gcc", "-I" + mpiHome() + "/include"}.with(strict...)
	for _, compiler := range []command{command{wrapper("mpicc")}.with(strict...), bare} {
		compiler.with("-fsyntax-only", "programs/mpi/counted.c").succeeds(t)
	}
	path := compiled(t, command{wrapper("mpicc")}.with(strict...), "counted.c", "-DMPI_FIRST")
	assert.Equal(t, "2 counted\n", command{path}.succeeds(t))
}

func TestWrappersAnswerBuildSystems(t *testing.T) {
	mpicc := command{wrapper("mpicc")}
	shown := command{"RYK_CC= clang -m64 "}.with(mpicc...).with("-show", "-c", "a b.c").succeeds(t)
	assert.Regexp(t, `^clang -m64 -I\S+/mpi/include .* -c "a b.c"\n$`, shown)
	assert.Contains(t, mpicc.with("-link_info").succeeds(t), " -lrankyoke_mpi -lrankyoke\n")
	asItsOwnCompiler := command{"RYK_CC=mpicc"}.with(mpicc...)
	assert.Contains(t, asItsOwnCompiler.with("--version").succeeds(t), "Free Software Foundation")
	mpicc.with("-showme:colour").fails(t, "-showme:colour is not a question")
	command{"RYK_FC=f95x", wrapper("mpif77"), "-c", "a.f"}.fails(t, `cannot run the Fortran compiler "f95x"`)
}
