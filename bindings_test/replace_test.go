package bindings_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests are of how the launcher gets a layer into a prebuilt program, and of what it says when it cannot.

// sonames are those of Debian's MPIs, and firstWords start their versions.
var (
	sonames    = map[string]string{"mpich": "libmpich.so.12", "openmpi": "libmpi.so.40"}
	firstWords = map[string]string{"mpich": "MPICH", "openmpi": "Open"}
)

func world(t *testing.T, peer string, flags ...string) string {
	return compiled(t, command{"mpicc." + peer}, "world.c", flags...)
}

func systemLibrary(t *testing.T, name string) string {
	return filepath.Clean(strings.TrimSpace(command{"gcc", "-print-file-name=" + name}.succeeds(t)))
}

// alone keeps an MPI that starts without its launcher to this machine's memory.
func alone(settings ...string) command {
	return command{"UCX_TLS=sm,self", "OMPI_MCA_btl=self", "OMPI_MCA_ess_singleton_isolated=1"}.with(settings...)
}

func TestPrebuiltProgramIsOneJobHoweverItReachesItsMPI(t *testing.T) {
	opener := compiled(t, command{"gcc"}, "world.c", "-DOPENER", "-ldl")
	for _, peer := range peers {
		real := systemLibrary(t, sonames[peer])
		library := world(t, peer, "-shared", "-fPIC")
		throughLibrary := once(t, peer+"/through-library", func(path string) command {
			return command{"gcc", library, "-o", path}
		})
		script := filepath.Join(t.TempDir(), "script")
		text := "#!/bin/sh\nexport LD_LIBRARY_PATH=" + filepath.Dir(real) + "\ncd / && " + world(t, peer) + " | cat\n"
		require.NoError(t, os.WriteFile(script, []byte(text), 0o755))

		for way, words := range map[string]command{
			"directly":          {world(t, peer)},
			"with DT_RPATH":     {world(t, peer, "-Wl,-z,now,--disable-new-dtags,-rpath,"+filepath.Dir(real))},
			"through a script":  {script},
			"through a library": {throughLibrary},
			"by dlopen":         {opener, library},
		} {
			assert.Equal(t, result{stdout: "3 of 3 on Rankyoke\n"}, ranks(3, words...).run(t), "%s, %s", peer, way)
		}

		link := filepath.Join(t.TempDir(), "libmpi.so")
		require.NoError(t, os.Symlink(real, link))
		for _, name := range []string{sonames[peer], real, link} {
			assert.Equal(t, "Rankyoke\nRankyoke\n", ranks(2, opener, name).succeeds(t), name)
		}
		assert.Contains(t, command{rankyoke, "doctor", world(t, peer)}.succeeds(t), "rankyoke run can serve it")
	}
}

func TestProgramsOfThreeMPIsShareOneWorld(t *testing.T) {
	job := command{wrapper("mpiexec"), "-n", "1", world(t, "mpich"), ":", "-n", "2", world(t, "openmpi"),
		":", "-n", "1", standard(t, "world.c")}
	assert.Equal(t, result{stdout: "4 of 4 on Rankyoke\n"}, job.run(t))
}

func TestProgramWithoutMPIIsNotDisturbed(t *testing.T) {
	loaded := ranks(2, "grep", "-o", `[^/]*rankyoke[^/]*\.so[^/]*$`, "/proc/self/maps").succeeds(t)
	assert.Subset(t, []string{"librankyoke_audit.so"}, sortedLines(loaded))

	// An audited program has little room for its libraries' thread-local variables, unless the module makes more.
	folder := t.TempDir()
	const library = `__thread char big[1 << 20] __attribute__((tls_model("initial-exec")));
		char *get(void) { return big; }`
	const main = `#include <stdio.h>
		char *get(void);
		int main(int argc, char **argv) { return *get() + (printf("%d %s\n", argc, argv[1]) < 0); }`
	require.Zero(t, command{"gcc", "-shared", "-fPIC", "-xc", "-", "-o", folder + "/libbig.so"}.feed(t, library))
	require.Zero(t, command{"gcc", "-xc", "-", "-xnone", folder + "/libbig.so", "-o", folder + "/big"}.feed(t, main))
	assert.Equal(t, result{stdout: "2 a b\n2 a b\n"}, ranks(2, folder+"/big", "a b").run(t))
}

func TestJobThatARankStartsWithAnotherLauncherKeepsItsOwnMPI(t *testing.T) {
	for _, peer := range peers {
		inner := "env " + strings.Join(under(peer, 2, world(t, peer)), " ")
		own := "2 of 2 on " + firstWords[peer] + "\n"
		assert.Equal(t, own+"2 of 2 on Rankyoke\n", ranks(2, world(t, peer), inner).succeeds(t), "after MPI_Init")
		assert.Equal(t, own, ranks(2, "sh", "-c", `[ "$RYK_RANK" = 1 ] || `+inner).succeeds(t), "from a script")
	}
	inner := "env " + strings.Join(under("mpich", 2, standard(t, "world.c")), " ")
	assert.Equal(t, "2 of 2 on Rankyoke\n1 of 1 on Rankyoke\n", ranks(1, standard(t, "world.c"), inner).succeeds(t))
}

func TestSitesLauncherLeavesAPrebuiltProgramItsMPI(t *testing.T) {
	for _, peer := range peers {
		bound := under(peer, 2, rankyoke, "bind", world(t, peer))
		assert.Equal(t, "2 of 2 on "+firstWords[peer]+"\n", bound.succeeds(t))
	}
}

func TestReplacingCanBeTurnedOff(t *testing.T) {
	for _, peer := range peers {
		separate := strings.Repeat("1 of 1 on "+firstWords[peer]+"\n", 2)
		r := alone("RYK_REPLACE_MPI=off").with(ranks(2, world(t, peer))...).run(t)
		assert.Equal(t, separate, r.stdout)
		assert.Equal(t, 1, strings.Count(r.stderr, "each rank is a world of one"), r.stderr)

		inScript := ranks(2, "env", "RYK_REPLACE_MPI= Off", world(t, peer))
		assert.Equal(t, separate, alone().with(inScript...).succeeds(t))
	}
}

// refused requires the report for a job of two that would be two worlds.
func refused(t *testing.T, job command, words ...string) {
	t.Helper()
	words = append(words, "each of the 2 ranks would be a world of one", "-n 2 rankyoke bind ")
	assert.Empty(t, alone().with(job...).fails(t, words...).stdout)
}

func TestMPIOfAnUnknownABIIsRefused(t *testing.T) {
	const source = "programs/mpi/unknown_mpi.c"
	unknown := sharedLibrary(t, "unknown/libmpi.so.99", "gcc", source, "-Wl,-soname,libmpi.so.99")
	linked := compiled(t, command{"gcc"}, "world.c", "-DOPENER", "-ldl", "-Wl,--no-as-needed", unknown,
		"-Wl,-rpath,"+filepath.Dir(unknown))
	opener := compiled(t, command{"gcc"}, "world.c", "-DOPENER", "-ldl")
	refused(t, ranks(2, linked), "libmpi.so.99", "cannot replace")
	refused(t, ranks(2, opener, unknown), "libmpi.so.99", "cannot replace")
}

func TestStaticMPIIsRefused(t *testing.T) {
	flags := strings.Fields(command{"pkg-config", "--cflags", "mpich"}.succeeds(t))
	flags = append(flags, "-fno-lto", systemLibrary(t, "libmpich.a"), "-l:libhwloc.so.15", "-l:libucp.so.0",
		"-l:libucs.so.0", "-lm", "-pthread")
	withMPICH := compiled(t, command{"gcc"}, "world.c", flags...)
	withOpenMPI := compiled(t, command{"gcc"}, "unknown_mpi.c", "-DPROGRAM")
	for static, launcher := range map[string]string{withMPICH: "mpiexec.mpich", withOpenMPI: "mpiexec.openmpi"} {
		refused(t, ranks(2, static), "linked in statically", launcher+" -n 2 rankyoke bind "+static)
		refused(t, ranks(2, "sh", "-c", static+"; true"), "linked in statically", launcher)
	}
	assert.Equal(t, "1 of 1 on MPICH\n", alone().with(ranks(1, withMPICH)...).succeeds(t))
	assert.Contains(t, command{rankyoke, "doctor", withMPICH}.run(t).stdout, "has an MPI linked statically")
}

func TestWrapperThatKeepsOurModuleFromItsProgramIsRefused(t *testing.T) {
	for _, peer := range peers {
		// The program stays until it is ended, so that the launcher is sure to see it.
		stays := command{world(t, peer), "exec /bin/sleep 200"}
		refused(t, ranks(2, "env", "-u", "LD_AUDIT").with(stays...), sonames[peer], "has cleared LD_AUDIT")
		refused(t, ranks(2, "env", "-i").with(alone()...).with(stays...), sonames[peer], "has cleared LD_AUDIT")
	}
}
