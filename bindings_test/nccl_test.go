package bindings_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ncclRanks is how many ranks these tests have. Each notes the same events, so counts are multiples of it.
const ncclRanks = 3

// withNCCL is fakeMachine with the fake NCCL installed.
func withNCCL(t *testing.T, gpus string) command {
	machine := fakeMachine(t, gpus)
	library := once(t, "nccl/libnccl.so.2", func(path string) command {
		return command{"gcc", "-shared", "-fPIC", "fakes/nccl.c", "-o", path}.
			with("-L"+scratch+"/driver", "-l:libcuda.so.1").with(strict...)
	})
	machine[0] += ":" + filepath.Dir(library)
	return machine
}

func betweenGPUs(t *testing.T, machine command, scenario string) command {
	return machine.with(ranks(ncclRanks, standard(t, "between_gpus.c"), scenario)...)
}

func TestNCCLServesEachKindOfCollective(t *testing.T) {
	machine := withNCCL(t, "444")
	assert.Equal(t, "correct\n", betweenGPUs(t, machine, "every-kind").succeeds(t))
	for _, kind := range []string{"start", "reduce", "reduce_scatter", "allgather", "alltoall", "bcast", "end"} {
		assert.Equal(t, ncclRanks, machine.count(t, "nccl "+kind), kind)
	}
}

func TestNCCLStartsOnlyWhatIsNeededAndEndsIt(t *testing.T) {
	// Each start is followed by a test sum.
	for _, c := range []struct {
		scenario           string
		starts, sums, ends int
	}{
		{scenario: "small"},
		{scenario: "in-place", starts: 1, sums: 1 + 1, ends: 1},
		{scenario: "duplicates", starts: 1, sums: 1 + 6, ends: 1},
		{scenario: "kept", starts: 4, sums: 4 + 4, ends: 4},
		{scenario: "freed", starts: 6, sums: 6 + 6, ends: 6},
		{scenario: "out-of-step", starts: 2, sums: 2 + 3, ends: 2},
		{scenario: "resets", starts: 2, sums: 2 + 2},
		{scenario: "own-context"},
		{scenario: "beside-primary", starts: 1, sums: 1 + 1, ends: 1},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			machine := withNCCL(t, "444")
			assert.Equal(t, "correct\n", betweenGPUs(t, machine, c.scenario).succeeds(t))
			assert.Equal(t, c.starts*ncclRanks, machine.count(t, "nccl start"))
			assert.Equal(t, c.sums*ncclRanks, machine.count(t, "nccl allreduce"))
			assert.Equal(t, c.ends*ncclRanks, machine.count(t, "nccl end"))
		})
	}
}

// The fake ends the process if it is given two collectives at once.
func TestThreadsUseNCCLOneAtATime(t *testing.T) {
	machine := withNCCL(t, "444")
	assert.Equal(t, "correct\n", betweenGPUs(t, machine, "threads").succeeds(t))
	assert.Equal(t, ncclRanks, machine.count(t, "nccl start"))
}

func TestEveryRankFallsBackIfNCCLCannotStart(t *testing.T) {
	for _, c := range []struct {
		fault, warning string
		// starts counts the ranks that get a communicator, which they must end.
		starts int
	}{
		{fault: "FAKE_NCCL=invalid", warning: "invalid argument", starts: ncclRanks - 1},
		{fault: "FAKE_NCCL=refused", warning: "unhandled system error", starts: ncclRanks},
		{fault: "FAKE_NCCL=unconnected", warning: "unhandled system error", starts: ncclRanks},
		{fault: "FAKE_NCCL=wrong", warning: "a test sum gave a wrong answer", starts: ncclRanks},
		{fault: "FAKE_ROOM=100000000", warning: "unhandled cuda error", starts: ncclRanks},
		{fault: "NCCL_COMM_BLOCKING=1", warning: "with NCCL_COMM_BLOCKING=1"},
		{fault: "RYK_NCCL=off"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			machine := withNCCL(t, "444").with(c.fault)
			r := betweenGPUs(t, machine, "every-kind").run(t)
			require.Equal(t, "correct\n", r.stdout, r.stderr)
			if c.warning == "" {
				assert.Empty(t, r.stderr)
			} else {
				assert.Contains(t, r.stderr, "NCCL is installed but is not used: "+c.warning)
				assert.Equal(t, 1, strings.Count(r.stderr, "rankyoke: warning"), r.stderr)
			}
			assert.Equal(t, c.starts, machine.count(t, "nccl start"))
			assert.Equal(t, c.starts, machine.count(t, "nccl end"))
			assert.Zero(t, machine.count(t, "nccl bcast"))
		})
	}
}

func TestNCCLFailingInACollectiveEndsTheJob(t *testing.T) {
	machine := withNCCL(t, "444").with("FAKE_NCCL=broken")
	betweenGPUs(t, machine, "every-kind").fails(t, "in MPI_Allreduce: NCCL failed", "RYK_NCCL=off")
}
