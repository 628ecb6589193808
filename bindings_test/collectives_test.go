package bindings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	collectiveMistakes = "collective_mistakes.c"
	theHalves          = "the intercommunicator of ranks 0-1 and ranks 2-3"
)

func TestCountsBeyond31BitsPassThroughCollectives(t *testing.T) {
	path := standard(t, "collectives.c")
	ranks(2, path, "huge").succeeds(t)
	// This MPI has no large-count calls of its own.
	command{"RYK_TWO_LEVELS=off"}.with(under("openmpi", 2, path, "huge")...).succeeds(t)
}

func TestDeadlocksInIntercommunicatorsAndPersistentCollectivesAreExplained(t *testing.T) {
	path := standard(t, collectiveMistakes)
	at := func(comment string) string { return marked(t, collectiveMistakes, "// "+comment) }
	cases := map[string]func(*testing.T){}
	for scenario, words := range map[string][]string{
		"one-group": {
			"ranks 0-1: in MPI_Allreduce" + at("allreduce") + " on " + theHalves + ", waiting for ranks 2-3",
			"rank 2 has skipped or not reached the MPI_Allreduce",
		},
		"both-receive":  {"in MPI_Recv" + at("receive"), "with tag 5 on " + theHalves, "ranks 0 > 2 > 0 each wait"},
		"other-calls":   {"ranks 0-1: in MPI_Barrier", "ranks 2-3: in MPI_Allreduce"},
		"leaders-tags":  {"in MPI_Intercomm_create" + at("create"), "pass the same peer_comm and tag"},
		"never-started": {"in MPI_Wait" + at("wait"), "on MPI_COMM_WORLD (a persistent request)", "rank 3 has skipped"},
		"other-init":    {"called MPI_Ibcast of 4 bytes", "called MPI_Ibarrier"},
	} {
		cases[scenario] = func(t *testing.T) { ranks(4, path, scenario).fails(t, append(words, "deadlock")...) }
	}
	sideBySide(t, cases)
}

func TestMistakesWithIntercommunicatorsGiveOneReport(t *testing.T) {
	path := standard(t, collectiveMistakes)
	assert.Empty(t, ranks(4, "--check", "strict", path, "correct").run(t))
	reports := map[string]string{
		"own-leader": "world rank 1 is in both the local and the remote group",
		"no-root":    "no rank of " + theHalves + " passed MPI_ROOT",
		"two-roots":  "world ranks 0 and 1 both passed MPI_ROOT",
		"other-root": "world rank 0 passed MPI_ROOT, but another rank's root is world rank 1",
		"sizes":      "some passed 0 bytes, and others 4",
		"operations": "some passed MPI_SUM, and others MPI_MAX",
		"in-place":   "sendbuf is MPI_IN_PLACE, which no call takes on an intercommunicator",
		"scan":       "is an intercommunicator, which this call does not take",
		"world-rank": "dest is 2, but the remote group of the communicator has 2 ranks",
	}
	for scenario, report := range reports {
		ranks(4, path, scenario).fails(t, report)
	}
	under("openmpi", 4, path, "two-roots").fails(t, reports["two-roots"])
	flat := command{"RYK_TWO_LEVELS=off"}.with(under("openmpi", 4, path, "other-calls")...)
	// These ranks share no memory in which to agree who speaks.
	assert.Contains(t, flat.run(t).stderr, "some called MPI_Barrier, and others MPI_Allreduce")
}

func TestOverlappingBuffersGiveAWarningAndTheResult(t *testing.T) {
	path := standard(t, "collectives.c")
	for scenario, warning := range map[string]string{
		"overlap":   "in MPI_Reduce_local: inbuf and inoutbuf overlap",
		"overlap-v": "in MPI_Alltoallv: sendbuf and recvbuf overlap",
		"overlap-w": "in MPI_Alltoallw: sendbuf and recvbuf overlap",
	} {
		for _, launch := range []command{ranks(3), command{"RYK_TWO_LEVELS=off"}.with(under("openmpi", 3)...)} {
			r := launch.with(path, scenario).run(t)
			assert.Zero(t, r.status, r.stderr)
			assert.Contains(t, r.stderr, warning)
		}
	}
	assert.Empty(t, ranks(3, path, "interleaved").run(t))
}

func TestTwoThreadsInOneCommunicatorsCollectivesAreTold(t *testing.T) {
	const report = "another thread of this rank is inside a collective call on MPI_COMM_WORLD"
	path := standard(t, collectiveMistakes)
	for _, scenario := range []string{"threads", "threads-open", "threads-window"} {
		ranks(4, path, scenario).fails(t, report, "MPI_Comm_dup")
	}
	under("openmpi", 4, path, "threads").fails(t, report)
}

// The kernel decides who runs after a yield, so one of several runs is enough.
func TestThreadsThatTakeTurnsOnACoreAreToldToo(t *testing.T) {
	path := standard(t, "shared_core.c")
	var reports string
	for range 10 {
		reports += ranks(1, path).run(t).stderr
	}
	assert.Contains(t, reports, "another thread of this rank is inside a collective call on MPI_COMM_WORLD")
}

func TestAForgottenRequestIsNamedByItsLine(t *testing.T) {
	r := ranks(4, standard(t, collectiveMistakes), "never-completed").run(t)
	assert.Contains(t, r.stderr, marked(t, collectiveMistakes, "// forgotten")+"\n")
	assert.Contains(t, r.stderr, "remedy: wait for or free every request\n")
	r = ranks(2, standard(t, "mistakes.c"), "uncompleted").run(t)
	assert.Contains(t, r.stderr, "with tag 6"+marked(t, "mistakes.c", "// forgotten")+"\n")
}

func TestSessionsAndIntercommunicatorsFromFortran(t *testing.T) {
	compiler := command{wrapper("mpifort")}.with(strict...)
	for _, module := range []string{"-DF90", "-DF08"} {
		assert.Equal(t, "correct\n", ranks(3, compiled(t, compiler, "sessions.F90", module)).succeeds(t))
	}
}

func TestTracesRecordIntercommunicatorsAndPersistentCollectives(t *testing.T) {
	file := t.TempDir() + "/trace.json"
	command{"RYK_TRACE=" + file}.with(ranks(4, standard(t, collectiveMistakes), "correct")...).succeeds(t)
	summary := command{rankyoke, "trace", file}.succeeds(t)
	for _, call := range []string{"MPI_Intercomm_create", "MPI_Allreduce", "MPI_Barrier_init", "MPI_Wait"} {
		assert.Contains(t, summary, call)
	}
}

func TestMistakesWithSessionsGiveOneReport(t *testing.T) {
	for scenario, report := range map[string]string{
		"world-unopened":        "MPI_COMM_WORLD, which exists only between MPI_Init and MPI_Finalize",
		"after-the-last":        "the call comes after the last session was finalized",
		"finalize-without-init": "a session ends with MPI_Session_finalize",
		"left-early":            "rank 1 has already finalized, without sending what rank 0 waits for",
	} {
		ranks(2, standard(t, "sessions.c"), scenario).fails(t, report)
	}
}
