package bindings_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var peers = []string{"openmpi", "mpich"}

// under starts ranks on this machine with a peer's launcher.
func under(peer string, n int, words ...string) command {
	if peer == "mpich" {
		return mpich(n).with(words...)
	}
	launcher := command{"mpirun.openmpi", "--oversubscribe", "--mca", "btl", "self,vader", "-n", strconv.Itoa(n)}
	return launcher.with(words...)
}

// linkedWith builds a program against a peer's MPI and our library.
func linkedWith(t *testing.T, compiler, source string) string {
	return compiled(t, command{compiler}, source, pkgConfig(t)...)
}

func TestOneBinaryGivesTheSameResultsOnEveryEngine(t *testing.T) {
	for source := range seeded {
		wanted := results(t, ranks(3, standard(t, source)), source, 3)
		for _, peer := range peers {
			for _, levels := range []string{"auto", "off"} {
				t.Run(source+peer+levels, func(t *testing.T) {
					job := command{"RYK_TWO_LEVELS=" + levels}.with(under(peer, 3, standard(t, source))...)
					requireSameLines(t, wanted, results(t, job, source, 3))
				})
			}
		}
	}
}

func TestScenariosOnTheSiteEngine(t *testing.T) {
	for _, peer := range peers {
		for source, names := range scenarios {
			for _, name := range names {
				under(peer, 2, standard(t, source), name, t.TempDir()+"/file").succeeds(t)
			}
		}
		flat := command{"RYK_TWO_LEVELS=off"}
		flat.with(under(peer, 2, standard(t, "threads.c"), "mixed")...).succeeds(t)
		assert.Equal(t, "789 reductions agree\n", flat.with(under(peer, 2, program(t, "types.c"))...).succeeds(t), peer)
		assert.Equal(t, "correct\n", under(peer, 2, program(t, "module.f90")).succeeds(t))
		f08 := compiled(t, command{wrapper("mpifort")}.with(strict...), "bindings.F90", "-DF08")
		assert.Equal(t, "correct\n", flat.with(under(peer, 3, f08, t.TempDir()+"/file")...).succeeds(t))
	}
}

func TestBesideTheProgramsOwnMPI(t *testing.T) {
	for _, peer := range peers {
		beside := linkedWith(t, "mpicc."+peer, "beside.c")
		under(peer, 4, beside, "subset").succeeds(t)
		under(peer, 2, beside, "progress").succeeds(t)
		command{beside, "no-world"}.fails(t, "call ryk_init on every rank first")
		command{beside, "too-early"}.fails(t, "call this after MPI_Init")
		for compiler, source := range map[string]string{"mpicc.": "c/beside.c", "mpifort.": "fortran/beside.f90"} {
			example := linkedWith(t, compiler+peer, "../../../examples/"+source)
			output := fakeMachine(t, "44").with(under(peer, 2, example)...).succeeds(t)
			assert.Regexp(t, `rank 1 is 1 of 2 on \S+, and has Tesla K40c`, output)
			assert.Contains(t, output, "correct")
		}
	}
	besideOurselves := compiled(t, command{wrapper("mpicc")}, "../../../examples/c/beside.c")
	assert.Contains(t, ranks(2, besideOurselves).succeeds(t), "correct")
}

func TestStandardProgramsAreBoundUnderTheSitesLauncher(t *testing.T) {
	for _, peer := range peers {
		run := under(peer, 2, standard(t, "objects.c"), "mask")
		masks := sortedLines(fakeMachine(t, "44").with(run...).succeeds(t))
		require.Regexp(t, `^GPU-\S+ GPU-\S+$`, strings.Join(masks, " "))
		assert.NotEqual(t, masks[0], masks[1])
		unbound := command{"RYK_BIND=off"}.with(fakeMachine(t, "44")...).with(run...)
		assert.Equal(t, "unset\nunset\n", unbound.succeeds(t))
	}
}

func requireEnds(t *testing.T, run command, words string) result {
	t.Helper()
	r := run.run(t)
	require.Positive(t, r.status, "%v\n%s", run, r.stderr)
	require.Contains(t, r.stderr, words)
	require.Contains(t, r.stderr, "remedy: ")
	return r
}

func TestAJobThatCannotWorkEndsWithTheCause(t *testing.T) {
	idle, other := program(t, "misuse.c"), map[string]string{"openmpi": "libmpich.so.12", "mpich": "libmpi.so.40"}
	for _, peer := range peers {
		with := func(setting string) command { return under(peer, 2, "env", setting, idle, "none") }
		requireEnds(t, with("RYK_MPI_LIBRARY="+other[peer]), "makes each a world of one")
		requireEnds(t, with("RYK_MPI_LIBRARY=/nowhere/libmpi.so"),
			"none can be loaded:\n    /nowhere/libmpi.so: cannot open")
		requireEnds(t, with("RYK_MPI_LIBRARY=libm.so.6"), "the MPI library has no PMPI_")
		requireEnds(t, with("RYK_ENGINE=embedded"), "each would be a world of one")
		second := func(setting string) command {
			return under(peer, 1, idle, "none", ":", "-n", "1", "env", setting, idle, "none")
		}
		requireEnds(t, second("RYK_MPI_LIBRARY=/nowhere/libmpi.so"), "on rank 1 of 2")
		requireEnds(t, second("RYK_SURPLUS=host"), "the settings are none on rank 0, but RYK_SURPLUS=host on rank 1")
		badlyBound := command{rankyoke, "bind", "--map", "7,7", idle, "none"}
		requireEnds(t, under(peer, 1, idle, "none", ":", "-n", "1").with(badlyBound...), "RYK_MAP")
		second("RYK_SURPLUS=Share").succeeds(t)
		requireEnds(t, second("LD_PRELOAD="+anotherVersion(t)), "but rank 1 has 9.9.9")

		assert.Equal(t, 42, under(peer, 3, idle, "abort").run(t).status)
		r := requireEnds(t, under(peer, 3, idle, "truncated"), "sent more, with tag 4, than the 16 bytes")
		assert.Equal(t, 1, strings.Count(r.stderr, "rankyoke: error"))
		assert.Contains(t, under(peer, 3, idle, "truncated", "return").succeeds(t), "code 15: message truncated")
	}
	requireEnds(t, ranks(2, "--engine", "site", idle, "none"), "makes each a world of one")
}

// anotherVersion is the library with its version changed.
func anotherVersion(t *testing.T) string {
	library, err := os.ReadFile(prefix + "/lib/librankyoke.so.0")
	require.NoError(t, err)
	version := strings.Fields(command{rankyoke, "--version"}.succeeds(t))[2]
	path := filepath.Join(t.TempDir(), "librankyoke.so.0")
	changed := strings.ReplaceAll(string(library), version+"\x00", "9.9.9\x00")
	require.NoError(t, os.WriteFile(path, []byte(changed), 0o755))
	return path
}

func TestDoctorShowsTheEngine(t *testing.T) {
	assert.Contains(t, command{rankyoke, "doctor"}.succeeds(t), "embedded, because this process is the only rank")
	assert.Regexp(t, `the site's MPI, \S+/libmpich.so.12 \(the MPICH ABI\), because Hydra started`,
		under("mpich", 2, rankyoke, "doctor").succeeds(t))
	assert.Contains(t, under("openmpi", 2, rankyoke, "doctor").succeeds(t),
		"libmpi.so.40 (Open MPI's ABI), because Open MPI started")
}
