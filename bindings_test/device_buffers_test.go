package bindings_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withNCCL is fakeMachine with the fake NCCL installed.
func withNCCL(t *testing.T, gpus string) command {
	machine := fakeMachine(t, gpus)
	library := once(t, "nccl/libnccl.so.2", func(path string) command {
		return command{"gcc", "-shared", "-fPIC", "fakes/nccl.c", "-o", path, "-L" + scratch + "/driver", "-l:libcuda.so.1"}.with(strict...)
	})
	machine[0] += ":" + filepath.Dir(library)
	return machine
}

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
		seed := map[bool]int{true: n, false: 3 * n}[source == "traffic.c"]
		wanted := results(t, ranks(n, path), source, seed)
		launches := map[string]command{
			"one GPU":      fakeMachine(t, "4").with("MEMORY=device").with(ranks(n, path)...),
			"mixed":        fakeMachine(t, "44").with("MEMORY=mixed").with(ranks(n, path)...),
			"NCCL":         withNCCL(t, "444").with("MEMORY=device").with(ranks(n, path)...),
			"site":         fakeMachine(t, "4").with("MEMORY=mixed", "RYK_TWO_LEVELS=off").with(under("openmpi", n, path)...),
			"site, levels": fakeMachine(t, "4").with("MEMORY=device").with(under("openmpi", n, path)...),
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
			assert.Greater(t, launches["NCCL"].count(t, "nccl"), 10*n)
		}
	}
}

func onGPU(t *testing.T, machine command, n int, scenario string) command {
	return machine.with(ranks(n, standard(t, "on_gpu.c"), scenario)...)
}

func TestScenariosInGPUMemory(t *testing.T) {
	for _, scenario := range []string{"bits", "small", "many", "scattered", "truncated", "reuse", "reset", "thread"} {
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
	assert.Equal(t, machine.count(t, "map"), machine.count(t, "unmap"))

	machine = fakeMachine(t, "4").with("FAKE_MAPPINGS=6")
	onGPU(t, machine, 2, "reuse").succeeds(t)
	assert.Equal(t, 30, machine.count(t, "launch combine"))
}

func TestStagingNeedsLittleMemory(t *testing.T) {
	machine := fakeMachine(t, "4").with("RYK_IPC=off")
	onGPU(t, machine, 2, "large").succeeds(t)
	assert.Zero(t, machine.count(t, "map"))
	machine = fakeMachine(t, "4")
	onGPU(t, machine, 1, "many").succeeds(t)
	assert.LessOrEqual(t, machine.count(t, "pin"), 8)
}

func TestAPathThatFailsItsKnownAnswerIsNotUsed(t *testing.T) {
	for _, c := range []struct{ gpus, fault, warning, unused string }{
		{"4", "FAKE_IPC=refused", "", "launch combine"},
		{"4", "FAKE_IPC=wrong", "a test read of it gave a wrong answer", "launch combine"},
		{"44", "FAKE_IPC=wrong", "a test read of it gave a wrong answer", "deliver"},
		{"44", "FAKE_NCCL=refused", "NCCL is installed but is not used: unhandled system error", "nccl"},
		{"44", "FAKE_NCCL=wrong", "a test sum gave a wrong answer", "launch combine"},
		{"44", "RYK_NCCL=off", "", "nccl start"},
	} {
		machine := withNCCL(t, c.gpus).with(c.fault)
		r := onGPU(t, machine, 2, "reuse").run(t)
		assert.Equal(t, "correct\n", r.stdout, r.stderr)
		assert.Contains(t, r.stderr, c.warning)
		assert.Equal(t, min(len(c.warning), 1), strings.Count(r.stderr, "rankyoke: warning"), r.stderr)
		assert.Zero(t, machine.count(t, c.unused), c.fault)
	}
}

func TestMistakesWithGPUMemory(t *testing.T) {
	onGPU(t, fakeMachine(t, "4"), 2, "overrun").fails(t,
		"in MPI_Allgather: recvbuf reaches outside its GPU allocation: 2048 of MPI_INT need bytes 0 to 8192, and the allocation has 4096")
	onGPU(t, fakeMachine(t, "4"), 1, "partly-host").fails(t, "wholly in host memory or in GPU memory")
	onGPU(t, fakeMachine(t, "4").with("FAKE_ROOM=100000"), 2, "full").fails(t, "in MPI_Allreduce", "the GPU is out of memory")
}

func TestQueryTellsWhetherThereIsADriver(t *testing.T) {
	assert.Equal(t, "1 1\n", onGPU(t, fakeMachine(t, "4"), 1, "query").succeeds(t))
	if !strings.Contains(command{"/sbin/ldconfig", "-p"}.succeeds(t), "libcuda.so.1") {
		assert.Equal(t, "1 0\n", onGPU(t, nil, 1, "query").succeeds(t))
	}
}
