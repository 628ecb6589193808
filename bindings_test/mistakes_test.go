package bindings_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// marked is how a report names the line of a source that ends with a comment.
func marked(t *testing.T, source, comment string) string {
	text, err := os.ReadFile("programs/mpi/" + source)
	require.NoError(t, err)
	isMarked := func(line string) bool { return strings.HasSuffix(line, comment) }
	line := slices.IndexFunc(strings.Split(string(text), "\n"), isMarked)
	require.Positive(t, line)
	return fmt.Sprintf(" at %s:%d", source, line+1)
}

// sideBySide runs cases that mostly sleep at the same time.
func sideBySide(t *testing.T, cases map[string]func(t *testing.T)) {
	ended := make(chan bool)
	for name, run := range cases {
		go func() { ended <- t.Run(name, run) }()
	}
	for range cases {
		<-ended
	}
}

// A deadlockCase is a scenario of mistakes.c, and words of its report.
type deadlockCase struct {
	scenario     string
	ranks        int
	state, cause string
}

func deadlocks(t *testing.T) []deadlockCase {
	at := func(comment string) string { return marked(t, "mistakes.c", "// "+comment) }
	return []deadlockCase{
		{
			scenario: "receive-ring", ranks: 64,
			state: "ranks 0-63: in MPI_Recv" + at("take") +
				", waiting for a message from its rank-1 with tag 7 on MPI_COMM_WORLD",
			cause: "ranks 0 > 63 > 62 > ... > 1 > 0 each wait",
		},
		{
			scenario: "receive-ring", ranks: 1,
			state: "rank 0: in MPI_Recv",
			cause: "rank 0 waits for a message from itself",
		},
		{
			scenario: "send-ring", ranks: 2,
			state: "rank 1: in MPI_Send" + at("ring") + ", waiting for rank 0 to receive tag 0",
			cause: "ranks 0 > 1 > 0 each send before they receive",
		},
		{
			scenario: "own-tags", ranks: 20,
			state: "ranks 14-19: waiting too",
			cause: "in a circle",
		},
		{
			scenario: "tag", ranks: 2,
			state: "rank 0: in MPI_Finalize" + at("finalize"),
			cause: "rank 0 has sent tag 7, but rank 1 is waiting for tag 8",
		},
		{
			scenario: "probe", ranks: 2,
			state: "rank 1: in MPI_Probe",
			cause: "rank 0 has sent tag 7, but rank 1 is waiting for tag 8",
		},
		{
			scenario: "source", ranks: 3,
			state: "ranks 0,2: in MPI_Finalize",
			cause: "rank 1 has a message with tag 0 from rank 0, but is waiting for one from rank 2",
		},
		{
			scenario: "dest", ranks: 3,
			state: "rank 1: in MPI_Recv",
			cause: "rank 0 has sent tag 0 to rank 2, but it is rank 1 that waits for it",
		},
		{
			scenario: "communicator", ranks: 2,
			state: "rank 1: in MPI_Recv",
			cause: `rank 0 has sent tag 0 on "halo", but rank 1 is waiting on MPI_COMM_WORLD`,
		},
		{
			scenario: "to-itself", ranks: 4,
			state: "ranks 1-3: in MPI_Recv",
			cause: "rank 0 sends to itself",
		},
		{
			scenario: "skipped-barrier", ranks: 4,
			state: "ranks 0,2-3: in MPI_Barrier" + at("barrier") + " on MPI_COMM_WORLD, waiting for rank 1",
			cause: "rank 1 has skipped or not reached the MPI_Barrier",
		},
		{
			scenario: "finalized", ranks: 2,
			state: "rank 0: in MPI_Recv",
			cause: "rank 1 has already finalized",
		},
		{
			scenario: "any-source", ranks: 2,
			state: "a message from any rank with any tag",
			cause: "others have already finalized",
		},
		{
			scenario: "waitany", ranks: 2,
			state: "with tag 0 on MPI_COMM_WORLD and for a message from rank 0 with tag 1",
			cause: "rank 0 has already finalized",
		},
		{
			scenario: "ibarrier", ranks: 2,
			state: "(MPI_Ibarrier) on MPI_COMM_WORLD, waiting for rank 1",
			cause: "rank 1 has skipped or not reached the MPI_Ibarrier",
		},
	}
}

func TestDeadlocksAreProvedAndExplained(t *testing.T) {
	path := standard(t, "mistakes.c")
	cases := map[string]func(*testing.T){}
	for _, c := range deadlocks(t) {
		cases[fmt.Sprint(c.scenario, c.ranks)] = func(t *testing.T) {
			r := ranks(c.ranks, path, c.scenario).fails(t, "deadlock", c.state, c.cause)
			assert.LessOrEqual(t, strings.Count(r.stderr, "\n"), 20, "it fits on a screen")
			if c.scenario == "receive-ring" {
				assert.Equal(t, c.ranks, strings.Count(r.stdout, "was here"), "what each rank had printed is kept")
			}
		}
	}
	cases["alone"] = func(t *testing.T) { command{path, "receive-ring"}.fails(t, "deadlock") }
	cases["one thread"] = func(t *testing.T) {
		command{"THREADS=1"}.with(ranks(2, path, "tag")...).fails(t, "deadlock")
	}
	cases["strict"] = func(t *testing.T) {
		ranks(3, path, "small-send-ring").succeeds(t)
		ranks(3, "--check", "Strict", path, "small-send-ring").fails(t, "deadlock", "each send before they receive")
	}
	plain := compiled(t, command{wrapper("mpicc")}, "mistakes.c", "-g0", "-O0")
	cases["no debug information"] = func(t *testing.T) {
		ranks(2, plain, "tag").fails(t, "in MPI_Recv from take,", "build with -g")
	}
	sideBySide(t, cases)
}

func TestSlowJobsAreLeftAloneAndCanBeWatched(t *testing.T) {
	path := standard(t, "mistakes.c")
	cases := map[string]func(*testing.T){}
	for _, scenario := range []string{"slow", "polling", "thread", "stopped"} {
		cases[scenario] = func(t *testing.T) {
			assert.Equal(t, result{}, command{"THREADS=1"}.with(ranks(2, path, scenario)...).run(t))
		}
	}
	receive := "in MPI_Recv" + marked(t, "mistakes.c", "// take") +
		", waiting for a message from rank 0 with tag 3 on MPI_COMM_WORLD"
	for name, c := range map[string]struct {
		launch command
		words  []string
	}{
		"receive": {
			launch: ranks(2, path, "slow"),
			words:  []string{"rank 0: not in a call", "rank 1: " + receive},
		},
		"barrier": {
			launch: ranks(3, path, "slow-barrier"),
			words:  []string{"ranks 0,2: in MPI_Barrier", "waiting for rank 1"},
		},
		"polling": {
			launch: ranks(2, path, "polling"),
			words:  []string{"rank 1: in MPI_Test", "from rank 0 with tag 5"},
		},
		"site receive": {
			launch: under("openmpi", 2, path, "slow"),
			words:  []string{"rank 0: not in a call", "rank 1: " + receive},
		},
		"site barrier": {
			launch: under("mpich", 2, path, "slow-barrier"),
			words:  []string{"rank 0: in MPI_Barrier at mistakes.c"},
		},
		"site polling": {
			launch: under("openmpi", 2, path, "polling"),
			words:  []string{"with MPI_Test at mistakes.c", "from rank 0 with tag 5"},
		},
	} {
		cases["stall "+name] = func(t *testing.T) {
			r := command{"RYK_STALL=0.4"}.with(c.launch...).run(t)
			assert.Zero(t, r.status, r.stderr)
			for _, words := range append(c.words, "rankyoke: stall") {
				assert.Contains(t, r.stderr, words)
			}
		}
	}
	sideBySide(t, cases)
}

func TestMismatchesThatChangeAResultAreErrors(t *testing.T) {
	path := standard(t, "mistakes.c")
	for scenario, words := range map[string]string{
		"kinds": "its rank 0 called MPI_Allreduce of 4 bytes with MPI_SUM on MPI_INT, " +
			"but its rank 1 called MPI_Barrier, which is a deadlock",
		"early-finalize": "its rank 0 called MPI_Finalize, but its rank 1 called MPI_Barrier",
		"sizes": "MPI_Allreduce of 400000 bytes with MPI_SUM on MPI_INT, " +
			"but its rank 1 called MPI_Allreduce of 4 bytes",
		"operations": "with MPI_SUM on MPI_INT at root 0, " +
			"but its rank 1 called MPI_Reduce of 4 bytes with MPI_MAX",
		"arithmetic":      "on MPI_INT, but its rank 1 called MPI_Allreduce of 4 bytes with MPI_SUM on MPI_FLOAT",
		"bcast-roots":     "at root 0, but its rank 1 called MPI_Bcast of 4 bytes on MPI_INT at root 1",
		"counts":          "with other counts",
		"gather-scatter":  "called MPI_Gather at root 0, but its rank 1 called MPI_Scatter at root 1",
		"bcast-precision": "type mismatch",
	} {
		ranks(2, path, scenario).fails(t, words)
		flat := command{"RYK_CHECK=strict", "RYK_TWO_LEVELS=off"}
		requireEnds(t, flat.with(under("mpich", 2, path, scenario)...), words)
	}
	for scenario, words := range map[string]string{
		"kinds":        "rank 1: in MPI_Barrier" + marked(t, "mistakes.c", "// kinds"),
		"gather-roots": "its rank 0 called MPI_Gather at root 0, but its rank 1 called MPI_Gather at root 1",
		"started": "called MPI_Iallreduce of 4 bytes with MPI_SUM on MPI_INT, " +
			"but its rank 1 called MPI_Iallreduce of 4 bytes with MPI_MAX",
		"precision": "in MPI_Recv: type mismatch: rank 0 sent 8 bytes as MPI_FLOAT, " +
			"and this rank takes them as MPI_DOUBLE\n    called" + marked(t, "mistakes.c", "// trade"),
		"lone-ibcast":     "its rank 0 called MPI_Ibcast of 4 bytes",
		"precision-large": "rank 0 sent 400000 bytes as MPI_INT",
		"part":            "rank 0 sent 3 bytes as MPI_CHAR",
	} {
		ranks(2, path, scenario).fails(t, words)
	}
	assert.Equal(t, result{}, ranks(2, "--check", "off", path, "precision").run(t))
}

func TestOnlyStrictCheckingOrdersBlockingAndNonblockingCollectivesTogether(t *testing.T) {
	path := standard(t, "mistakes.c")
	assert.Equal(t, result{}, ranks(2, path, "interleaved").run(t))
	ranks(2, "--check", "strict", path, "interleaved").fails(t, "called MPI_Iallreduce", "called MPI_Barrier")
}

func TestHarmlessMismatchesAreOneWarning(t *testing.T) {
	path := standard(t, "mistakes.c")
	for scenario, words := range map[string]string{
		"same-bits":        "rank 0 sent 40 bytes as MPI_INTEGER8, and this rank takes them as MPI_DOUBLE_PRECISION",
		"complex":          "as MPI_DOUBLE_COMPLEX",
		"order":            "a mixture of types in another order",
		"signedness":       "MPI_UNSIGNED",
		"short-block":      "sent 4 bytes, but this rank expects 8 from it",
		"aliased":          "remedy: pass MPI_IN_PLACE as sendbuf",
		"shifted":          "sendbuf and recvbuf overlap",
		"aliased-alltoall": "remedy: pass MPI_IN_PLACE as sendbuf",
		"aliased-sendrecv": "remedy: use MPI_Sendrecv_replace",
		"unreceived": "2 messages never received:\n      4 bytes from rank 0 with tag 4 on MPI_COMM_WORLD\n" +
			"      4 bytes from rank 0 with tag 5",
		"uncompleted": "1 request never completed:\n      a receive from any rank with tag 6",
	} {
		r := ranks(2, path, scenario).run(t)
		assert.Zero(t, r.status, r.stderr)
		assert.Equal(t, 1, strings.Count(r.stderr, "rankyoke: warning"), "%s: %s", scenario, r.stderr)
		assert.Contains(t, r.stderr, words)
		assert.Equal(t, result{}, ranks(2, "--check", "off", path, scenario).run(t))
		if scenario == "unreceived" {
			words = "rank 1 has already finalized, without receiving from rank 0"
		}
		ranks(2, "--check", "strict", path, scenario).fails(t, words)
	}
	for scenario, words := range map[string]string{
		"changed":       "was changed while it was in flight",
		"shared-buffer": "overlaps that of a pending receive",
	} {
		assert.Equal(t, result{}, ranks(2, path, scenario).run(t))
		ranks(2, "--check", "strict", path, scenario).fails(t, words)
	}
}

func TestWhatTheStandardAllowsAlwaysPasses(t *testing.T) {
	for _, level := range []string{"RYK_CHECK=on", "RYK_CHECK=strict"} {
		path := standard(t, "mistakes.c")
		assert.Equal(t, result{}, command{level}.with(ranks(2, path, "allowed")...).run(t))
		assert.Equal(t, result{}, command{level}.with(under("mpich", 2, path, "allowed")...).run(t))
	}
	for source := range seeded {
		usual := results(t, ranks(3, standard(t, source)), source, 4)
		requireSameLines(t, usual, results(t, ranks(3, "--check", "strict", standard(t, source)), source, 4))
	}
}

func TestFortranReportsNameTheLineAndTheElementSize(t *testing.T) {
	const source = "mistakes.F90"
	cases := map[string]func(*testing.T){}
	for _, compiler := range []command{{wrapper("mpifort")}, {"RYK_FC=" + flang, wrapper("mpifort")}} {
		for _, module := range []string{"-DF90", "-DF08", "-DOWN"} {
			narrow := compiled(t, compiler, source, module)
			wide := compiled(t, compiler, source, module, "-fdefault-real-8")
			cases[fmt.Sprint(len(compiler), module)] = func(t *testing.T) {
				r := ranks(2, narrow, "deadlock").fails(t, marked(t, source, "! receive")+", waiting for")
				if len(compiler) == 1 {
					assert.Equal(t, "started\nstarted\n", r.stdout, "gfortran's output is kept")
				}
				assert.Empty(t, ranks(2, narrow, "sum").run(t).stderr)
				assert.Empty(t, ranks(2, wide, "none").run(t).stderr)
				if module != "-DF90" {
					ranks(2, wide, "sum").fails(t, marked(t, source, "! sum"), "holds reals of 8 bytes", "_REAL has 4")
				}
				if module == "-DOWN" {
					r = ranks(2, wide, "bcast").run(t)
					assert.Regexp(t, "^rankyoke: warning .* holds reals of 8 bytes", r.stderr)
				}
			}
		}
	}
	sideBySide(t, cases)
	r := command{wrapper("mpifort"), "-fdefault-real-8", "-fsyntax-only", "programs/mpi/" + source}.run(t)
	assert.Contains(t, r.stderr, "mistakes.F90 uses MPI_REAL, which stays 4 bytes under -fdefault-real-8")
}
