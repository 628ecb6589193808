package bindings_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// onEveryEngine runs scenarios that check themselves, on the embedded engine and on each peer's MPI.
// A scenario gets the name of a file that it may make.
func onEveryEngine(t *testing.T, source string, names ...string) {
	path := standard(t, source)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			for _, n := range []int{1, 3} {
				ranks(n, path, name, t.TempDir()+"/file").succeeds(t)
			}
			for _, peer := range peers {
				under(peer, 2, path, name, t.TempDir()+"/file").succeeds(t)
			}
		})
	}
}

// onMPICH shows that scenarios are right, by running them without Rankyoke.
func onMPICH(t *testing.T, source string, names ...string) {
	path := compiled(t, command{"mpicc.mpich", "-w"}, source)
	for _, name := range names {
		mpich(2).with(path, name, t.TempDir()+"/file").succeeds(t)
	}
}

func TestPartitionedMessages(t *testing.T) {
	onEveryEngine(t, "requests.c", "partitioned", "partitioned-order", "partitioned-threads", "partitioned-between")
	onMPICH(t, "requests.c", "partitioned-order", "partitioned-threads")
}

func TestGeneralizedRequests(t *testing.T) {
	onEveryEngine(t, "requests.c", "generalized", "generalized-freed-early")
	onMPICH(t, "requests.c", "generalized")
}

func TestTheOtherRequestsOfMPI4(t *testing.T) {
	onEveryEngine(t, "requests.c",
		"isendrecv", "statuses-without-freeing", "buffers", "session-buffer", "value-and-index")
}

func TestRequestsFromFortran(t *testing.T) {
	for _, bindings := range []string{"-DF90", "-DF08"} {
		path := compiled(t, command{wrapper("mpifort")}.with(strict...), "requests.F90", bindings)
		require.Equal(t, "correct\n", ranks(2, path).succeeds(t))
	}
}

func TestMistakesWithRequestsAreExplained(t *testing.T) {
	for scenario, words := range map[string]string{
		"partition-not-ready":        "partition 1 of the send to rank 1 with tag 9 is not ready",
		"partition-ready-twice":      "in MPI_Pready: partition 1 is ready already",
		"partition-out-of-range":     "partition is 2, but the request has 2 partitions",
		"partitioned-sizes-differ":   "has 16 bytes in all, but this receive has 12",
		"partitioned-without-send":   "message from rank 0 with tag 9",
		"generalized-never-complete": "the generalized request is not complete",
	} {
		ranks(2, standard(t, "requests.c"), scenario).fails(t, words)
	}
}

func TestFreedHandlesAreRefused(t *testing.T) {
	ranks(1, standard(t, "requests.c"), "stale-handles").succeeds(t)
}

func TestAForgottenRequestIsTracedToItsLine(t *testing.T) {
	r := ranks(1, standard(t, "requests.c"), "forgotten").run(t)
	require.Regexp(t, `^requests.c:\d+\n$`, r.stdout)
	require.Contains(t, r.stderr, "a send to rank 0 with tag 5 at "+r.stdout)
}

func TestLargeCountForms(t *testing.T) {
	onEveryEngine(t, "large_counts.c", "sends", "exchanges", "types", "packing", "file-accesses")
	onMPICH(t, "large_counts.c", "sends", "exchanges", "types", "file-accesses")
}

func TestACountBeyond32BitsMovesThroughAMessageAndAFile(t *testing.T) {
	path := standard(t, "large_counts.c")
	for _, singleCopy := range []string{"auto", "off"} {
		ranks(2, "--single-copy", singleCopy, path, "huge-message").succeeds(t)
	}
	for _, peer := range peers {
		under(peer, 2, path, "huge-message").succeeds(t)
	}
	ranks(2, path, "huge-file", t.TempDir()+"/file").succeeds(t)
}
