package bindings_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// count is how often the fake driver has noted an event, in all processes.
func (c command) count(t *testing.T, event string) (count int) {
	paths, _ := filepath.Glob(strings.TrimPrefix(c[2], "FAKE_STATE=") + "/log.*")
	for _, path := range paths {
		log, err := os.ReadFile(path)
		require.NoError(t, err)
		for line := range strings.Lines(string(log)) {
			if line == event+"\n" {
				count++
			}
		}
	}
	return count
}

func TestSeededProgramsGiveTheSameResultsFromGPUMemory(t *testing.T) {
	const n = 3
	for source := range seeded {
		path := standard(t, source)
		// The fake is slow, so these take a seed that gives fewer rounds.
		seed := 3 * n
		if source == "traffic.c" {
			seed = n
		}
		wanted := results(t, ranks(n, path), source, seed)
		onSite := under("openmpi", n, path)
		launches := map[string]command{
			"one GPU":      fakeMachine(t, "4").with("MEMORY=device").with(ranks(n, path)...),
			"mixed":        fakeMachine(t, "44").with("MEMORY=mixed").with(ranks(n, path)...),
			"three GPUs":   withNCCL(t, "444").with("MEMORY=device").with(ranks(n, path)...),
			"site":         fakeMachine(t, "4").with("MEMORY=mixed", "RYK_TWO_LEVELS=off").with(onSite...),
			"site, levels": fakeMachine(t, "4").with("MEMORY=device").with(onSite...),
		}
		for name, launch := range launches {
			t.Run(source+" "+name, func(t *testing.T) {
				requireSameLines(t, wanted, results(t, launch, source, seed))
				assert.Positive(t, launch.count(t, "copy"))
			})
		}
		if source == "traffic.c" {
			assert.Positive(t, launches["one GPU"].count(t, "launch combine"))
			assert.Positive(t, launches["site, levels"].count(t, "launch combine"))
		}
	}
}

func onGPU(t *testing.T, machine command, n int, scenario string) command {
	return machine.with(ranks(n, standard(t, "on_gpu.c"), scenario)...)
}

func TestScenariosInGPUMemory(t *testing.T) {
	scenarios := []string{"bits", "small", "alternating", "many", "scattered", "truncated", "reuse", "reset", "thread"}
	for _, scenario := range scenarios {
		for n, gpus := range map[int]string{1: "4", 2: "44", 3: "4"} {
			assert.Equal(t, "correct\n", onGPU(t, fakeMachine(t, gpus), n, scenario).succeeds(t), scenario)
		}
	}
	fortran := compiled(t, command{wrapper("mpifort")}.with(strict...), "on_gpu.f90", pkgConfig(t)...)
	machine := fakeMachine(t, "4")
	assert.Equal(t, "correct\n", machine.with(ranks(3, fortran)...).succeeds(t))
	assert.Equal(t, 1, machine.count(t, "launch combine"))
}

func TestRanksOnOneGPULaunchOneKernel(t *testing.T) {
	machine := fakeMachine(t, "4")
	onGPU(t, machine, 4, "once").succeeds(t)
	assert.Equal(t, 1, machine.count(t, "launch combine"))
	assert.GreaterOrEqual(t, machine.count(t, "fetch")+machine.count(t, "deliver"), 4)
	assert.Len(t, machine.traces("context"), 4)
}

func TestMappingsAreKeptUntilTheMemoryIsFreed(t *testing.T) {
	machine := fakeMachine(t, "4")
	onGPU(t, machine, 2, "pingpong").succeeds(t)
	assert.LessOrEqual(t, machine.count(t, "map"), 4, "a beacon and a buffer, at most in both directions")
	assert.Positive(t, machine.count(t, "map"))
	assert.Equal(t, machine.count(t, "map"), machine.count(t, "unmap"))

	machine = fakeMachine(t, "4").with("FAKE_MAPPINGS=6")
	onGPU(t, machine, 2, "reuse").succeeds(t)
	assert.Equal(t, 30, machine.count(t, "launch combine"))

	// Messages from an old buffer are enough to bring the news of a free.
	assert.Equal(t, "correct\n", onGPU(t, fakeMachine(t, "4"), 2, "returned").succeeds(t))
}

func TestStagingNeedsLittleMemory(t *testing.T) {
	machine := fakeMachine(t, "4").with("RYK_IPC=off")
	onGPU(t, machine, 2, "large").succeeds(t)
	assert.Zero(t, machine.count(t, "map"))
	machine = fakeMachine(t, "4")
	onGPU(t, machine, 1, "many").succeeds(t)
	assert.LessOrEqual(t, machine.count(t, "pin"), 8)
	assert.Greater(t, machine.count(t, "pin"), 1)
}

func TestIPCThatFailsItsKnownAnswerIsNotUsed(t *testing.T) {
	const wrongAnswer = "a test read of it gave a wrong answer"
	for _, c := range []struct{ gpus, fault, warning, unused string }{
		{gpus: "4", fault: "FAKE_IPC=refused", unused: "launch combine"},
		{gpus: "4", fault: "FAKE_IPC=wrong", warning: wrongAnswer, unused: "launch combine"},
		{gpus: "44", fault: "FAKE_IPC=wrong", warning: wrongAnswer, unused: "deliver"},
	} {
		machine := fakeMachine(t, c.gpus).with(c.fault)
		r := onGPU(t, machine, 2, "reuse").run(t)
		assert.Equal(t, "correct\n", r.stdout, r.stderr)
		assert.Contains(t, r.stderr, c.warning)
		assert.Equal(t, min(len(c.warning), 1), strings.Count(r.stderr, "rankyoke: warning"), r.stderr)
		assert.Zero(t, machine.count(t, c.unused), c.fault)
	}
}

func TestMistakesWithGPUMemory(t *testing.T) {
	onGPU(t, fakeMachine(t, "4"), 2, "overrun").fails(t,
		"in MPI_Allgather: recvbuf reaches outside its GPU allocation: "+
			"2048 of MPI_INT need bytes 0 to 8192, and the allocation has 4096")
	onGPU(t, fakeMachine(t, "4"), 1, "partly-host").fails(t, "wholly in host memory or in GPU memory")
	onGPU(t, fakeMachine(t, "4").with("FAKE_ROOM=100000"), 2, "full").
		fails(t, "in MPI_Allreduce", "the GPU is out of memory")
}

func TestQueryTellsWhetherThereIsADriver(t *testing.T) {
	assert.Equal(t, "1 1\n", onGPU(t, fakeMachine(t, "4"), 1, "query").succeeds(t))
	wanted := "1 0\n"
	if strings.Contains(command{"/sbin/ldconfig", "-p"}.succeeds(t), "libcuda.so.1") {
		wanted = "1 1\n"
	}
	assert.Equal(t, wanted, onGPU(t, nil, 1, "query").succeeds(t))
}
