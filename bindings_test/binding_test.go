package bindings_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fakeMachine is the environment of a machine with the GPUs that fakes/driver.c describes.
func fakeMachine(t *testing.T, gpus string) command {
	var folder string
	for _, name := range []string{"libcuda.so.1", "libnvidia-ml.so.1"} {
		folder = filepath.Dir(once(t, "driver/"+name, func(path string) command {
			compiler := command{"gcc", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-O2"}.with(strict...)
			return compiler.with("fakes/driver.c", "fakes/memory.c", "fakes/kernels.c", "-o", path)
		}))
	}
	return command{"LD_LIBRARY_PATH=" + folder, "FAKE_GPUS=" + gpus, "FAKE_STATE=" + t.TempDir()}
}

// traces lists the fake driver's files of one kind, without the pid.
func (c command) traces(kind string) (found []string) {
	paths, _ := filepath.Glob(strings.TrimPrefix(c[2], "FAKE_STATE=") + "/" + kind + ".*")
	for _, path := range paths {
		found = append(found, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	}
	return found
}

func TestGatherDealsGPUsAndMakesOneContextEach(t *testing.T) {
	for launch, probes := range map[string]int{"--no-bind": 1, "--pin=auto": 2} {
		machine := fakeMachine(t, "44")
		assert.Equal(t, []string{
			"local 0/3 gpu 0 device 0 sees 1 sharing 2 comms 3 3 2",
			"local 1/3 gpu 1 device 0 sees 1 sharing 1 comms 3 3 1",
			"local 2/3 gpu 0 device 0 sees 1 sharing 2 comms 3 3 2",
		}, sortedLines(machine.with(ranks(3, launch, program(t, "devices.c"), "gather")...).succeeds(t)), launch)
		assert.Equal(t, []string{"context.0", "context.0", "context.1"}, machine.traces("context"))

		machine = fakeMachine(t, "44")
		machine.with(ranks(5, launch, program(t, "devices.c"), "returned")...).succeeds(t)
		assert.Len(t, machine.traces("probe"), probes, "once by the launcher, and once for the node")
		assert.Empty(t, machine.traces("context"), "binding makes no context")
	}
}

func TestGatherTellsHostsApart(t *testing.T) {
	if (command{"unshare", "--uts", "true"}).run(t).status != 0 {
		t.Skip("giving ranks their own host names needs the privilege to make namespaces")
	}
	// Even and odd ranks are in two containers on one machine, so they are two nodes that share its GPUs.
	inContainer := `hostname node$((RYK_RANK % 2)) && exec "$0" gather`
	run := ranks(3, "--no-bind", "unshare", "--uts", "sh", "-c", inContainer, program(t, "devices.c"))
	assert.Equal(t, []string{
		"local 0/1 gpu 1 device 0 sees 1 sharing 1 comms 1 3 1",
		"local 0/2 gpu 0 device 0 sees 1 sharing 2 comms 2 3 2",
		"local 1/2 gpu 0 device 0 sees 1 sharing 2 comms 2 3 2",
	}, sortedLines(fakeMachine(t, "44").with(run...).succeeds(t)))
}

func TestSurplusRanksSeeNoGPU(t *testing.T) {
	devices := program(t, "devices.c")
	byFlag := ranks(3, "--surplus", "host", devices, "gather")
	byCall := ranks(3, devices, "gather", "RYK_SURPLUS", "host")
	for _, run := range []command{byFlag, byCall} {
		machine := fakeMachine(t, "4")
		assert.Equal(t, []string{
			"local 0/3 gpu 0 device 0 sees 1 sharing 1 comms 3 1 1",
			"local 1/3 gpu -1 device -1 sees 0 sharing 0 comms 3 0 0",
			"local 2/3 gpu -1 device -1 sees 0 sharing 0 comms 3 0 0",
		}, sortedLines(machine.with(run...).succeeds(t)))
		assert.Len(t, machine.traces("context"), 1)
	}
	fakeMachine(t, "4").with(ranks(2, "--surplus", "host", devices, "insist")...).
		fails(t, "rank 1 of 2 in ryk_acc_init", "RYK_SURPLUS=host")
}

func TestProgramsSettingsChooseAmongAllThatTheJobWasGiven(t *testing.T) {
	run := ranks(2, program(t, "devices.c"), "gather", "select", "name=K40")
	assert.Regexp(t, `gpu 0 .*gpu 3 `, sortedLines(fakeMachine(t, "4224").with(run...).succeeds(t)))
	// CUDA's 1 and 2 are the second K40 and the first K20.
	assert.Regexp(t, `gpu 3 .*gpu 3 `,
		sortedLines(fakeMachine(t, "4224").with("CUDA_VISIBLE_DEVICES=1,2").with(run...).succeeds(t)))
}

func TestRefusalReachesEveryRank(t *testing.T) {
	run := ranks(3, "--no-bind", program(t, "devices.c"))
	fakeMachine(t, "xx").with(run...).with("gather").fails(t, "in ryk_bind: rank 2 on", "exclusive-process")
	assert.Equal(t, strings.Repeat("code 16\n", 3), fakeMachine(t, "xx").with(run...).with("returned").succeeds(t))
	oneBadRank := ranks(3, "--no-bind", "sh", "-c", `[ $RYK_RANK != 1 ] || export RYK_MAP=0,5,0; exec "$0" returned`,
		program(t, "devices.c"))
	assert.Equal(t, strings.Repeat("code 13\n", 3), fakeMachine(t, "44").with(oneBadRank...).succeeds(t))
}

func TestEarlyBindingUnderRealLaunchers(t *testing.T) {
	for _, launcher := range []command{{"mpirun.mpich"}, {"mpirun.openmpi", "--oversubscribe"}} {
		inAllocation := func() command {
			return fakeMachine(t, "4224").with("SLURM_LOCALID=0").with(launcher...).with("-n", "2")
		}
		assert.Regexp(t, `^\[local 0/2 gpu 0 device 0 sees 1 .* local 1/2 gpu 3 device 0 sees 1 `,
			sortedLines(inAllocation().with(program(t, "devices.c"), "early", "RYK_SELECT", "name=k40").succeeds(t)))
		assert.Regexp(t, `^\[GPU-00000001\S+ GPU-00000002`,
			sortedLines(inAllocation().with(rankyoke, "bind", "--select", "memory<5G", "printenv",
				"CUDA_VISIBLE_DEVICES").succeeds(t)))
	}
}

func TestSiblingsContextDoesNotShiftALateRank(t *testing.T) {
	run := fakeMachine(t, "xxx").with("STAGGER=MPI_LOCALRANKID", "mpirun.mpich", "-n", "3", program(t, "devices.c"),
		"early")
	assert.Regexp(t, `0/3 gpu 0 .*1/3 gpu 1 .*2/3 gpu 2 `, sortedLines(run.succeeds(t)))
}

func TestGatherFindsRanksThatBoundEarlyAndClash(t *testing.T) {
	run := ranks(2, "--no-bind", "env", "RYK_LOCAL_RANK=0", program(t, "devices.c"), "early-then-gather")
	assert.Contains(t, fakeMachine(t, "44").with(run...).run(t).stderr,
		"2 ranks were bound to GPU 0 (Tesla K40c) while GPU 1 (Tesla K40c) has 0")
	fakeMachine(t, "xx").with(run...).fails(t, "rank 1 on", "is already bound to GPU-00000000", "exclusive-process")
}

func TestChoiceSurvivesResetAndHoldsOnEveryThread(t *testing.T) {
	machine := fakeMachine(t, "444")
	assert.Contains(t, machine.with("RYK_MAP=2", program(t, "devices.c"), "reset").succeeds(t), "gpu 2 device 0 sees 1")
	assert.Equal(t, []string{"context.2"}, machine.traces("context"))
}

func TestBindingAfterCUDAHasStarted(t *testing.T) {
	r := fakeMachine(t, "444").with(ranks(3, "--no-bind", program(t, "devices.c"), "late")...).run(t)
	require.Zero(t, r.status, r.stderr)
	assert.Regexp(t, `gpu 0 device 0 sees 3 .*gpu 1 device 1 sees 3 .*gpu 2 device 2 sees 3 `, sortedLines(r.stdout))
	assert.Equal(t, 1, strings.Count(r.stderr, "could not be hidden"))
	assert.Equal(t, 2, strings.Count(r.stderr, "a stray context on rank 2 of 3: it is on GPU 0 (Tesla K40c)"),
		"by the call, and at finalize")
	assert.NotContains(t, r.stderr, "stray context on rank 0")
}

func TestProgramThatChoosesForItself(t *testing.T) {
	devices := program(t, "devices.c")
	assert.Equal(t, []string{"chose 0 on 00000000", "chose 1 on 00000001"},
		sortedLines(fakeMachine(t, "44").with(ranks(2, "--no-bind", devices, "choose")...).succeeds(t)))
	fakeMachine(t, "44").with(ranks(2, devices, "choose")...).fails(t, "rank 1 of 2", "dev_num is 1", "--no-bind")
}

func TestBadCopiesAreExplained(t *testing.T) {
	fakeMachine(t, "4").with(program(t, "devices.c"), "overrun").
		fails(t, "the allocation ends 1024 bytes after data_dev_dest")
	fakeMachine(t, "4").with(program(t, "devices.c"), "swapped").fails(t, "not device memory")
}

func TestBrokenDriverIsNeverNoGPU(t *testing.T) {
	devices := program(t, "devices.c")
	assert.Equal(t, "4 devices\n", fakeMachine(t, "4224").with(devices, "count").succeeds(t))
	assert.Equal(t, "0 devices\n", fakeMachine(t, "4").with("FAKE_NVML=9", devices, "count").
		succeeds(t), "a driver that is not loaded")
	faults := map[string]string{"18": "version mismatch", "4": "no permission", "hang": "did not answer within 200ms"}
	runs := []command{
		{devices, "count"},
		{devices, "early"},
		ranks(2, "--no-bind", devices, "gather"),
		ranks(2, "true"),
		{rankyoke, "bind", "true"},
	}
	for fault, words := range faults {
		machine := fakeMachine(t, "4").with("FAKE_NVML="+fault, "RYK_PROBE_TIMEOUT=0.2")
		for _, run := range runs {
			machine.with(run...).fails(t, words)
		}
		assert.Regexp(t, "problem +driver .*"+words, machine.with(rankyoke, "doctor").run(t).stdout)
		machine.with("CUDA_VISIBLE_DEVICES=").with(ranks(2, devices, "gather")...).succeeds(t)
	}
}

func TestShow(t *testing.T) {
	table := `(?m)^1 +\S+ +1 +\S +1 +Tesla K40c +GPU-00000001 +\S+ +dealt in turn$`
	for _, launch := range []string{"--pin=auto", "--no-bind"} {
		run := ranks(2, "--show", launch, program(t, "devices.c"), "gather")
		shown := fakeMachine(t, "44").with(run...).run(t).stderr
		assert.Regexp(t, table, shown)
		assert.Len(t, sortedLines(shown), 3)
	}
}

func TestDoctor(t *testing.T) {
	report := fakeMachine(t, "x2").with("MPI_LOCALRANKID=1", "RYK_MAPP=0", rankyoke, "doctor").succeeds(t)
	for _, line := range []string{
		"ok +driver +version 470.00", "note +GPU +GPU 0 .*exclusive-process", "ok +CUDA .*sees 2 devices",
		"note +settings .*nearest is RYK_MAP", "ok +launcher +Hydra", "limits",
	} {
		assert.Regexp(t, line, report)
	}
	for problem, line := range map[string]string{
		"RYK_SELECT=name=V100": "problem +settings .*V100", "RYK_MEMORY=lots": "problem +settings .*lots",
		"PMI_SIZE=4": "problem +launcher",
	} {
		r := fakeMachine(t, "4").with(problem, rankyoke, "doctor").run(t)
		assert.Regexp(t, "(?s)"+line+".*remedy", r.stdout)
		assert.Equal(t, 1, r.status)
	}
}

func TestCapturedMachinePlansTheSameElsewhere(t *testing.T) {
	machine := fakeMachine(t, "4224")
	captured := machine.with(rankyoke, "plan", "--capture", "-n", "2").succeeds(t)
	table := command{rankyoke, "plan", "--select", "name=K40", "-"}.feed(t, captured).stdout
	assert.Equal(t, machine.with(rankyoke, "plan", "-n", "2", "--select", "name=K40").succeeds(t), table)
	assert.Regexp(t, `(?m)^1 +\S+ +1 +1 +3 +Tesla K40c`, table, "CUDA's 1 is nvidia-smi's 3")
	assert.Regexp(t, `(?m)^\S+ +2 +1 +Tesla K20c +GPU-00000001 +it fails name=K40`, table)

	// As Notepad and PowerShell save it.
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(captured)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{captured, "\ufeff" + strings.ReplaceAll(captured, "\n", "\r\n"), string(wide)} {
		var plan struct{ Ranks []struct{ GPU string } }
		printed := command{rankyoke, "plan", "--json", "-"}.feed(t, saved).stdout
		require.NoError(t, json.Unmarshal([]byte(printed), &plan))
		assert.Equal(t, "GPU-00000001-0000-0000-0000-000000000000", plan.Ranks[1].GPU)
	}
}

func TestQueriesFromSixteenThreads(t *testing.T) {
	queries := program(t, "queries.c", "-O0", "-fopenmp")
	assert.Equal(t, "16 threads got 19\n", command{queries, "threads"}.succeeds(t))
	assert.Equal(t, "16 threads got 250\n", fakeMachine(t, "44").with(queries, "threads").succeeds(t))
}

// Rank 1 stops itself before it starts. Rank 0 steps through its first query and, later, one after init.
func TestQueriesStepUnderADebuggerWhileAnotherRankIsStopped(t *testing.T) {
	if scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); len(scope) > 0 && scope[0] > '1' {
		t.Skip("this machine does not let gdb trace its child")
	}
	folder := t.TempDir()
	step := "set scheduler-locking on\nnext\nnext\nnext\nprintf \"stepped %d %d %d\\n\", count, type, number\n" +
		"set scheduler-locking off\n"
	signal := func(name string) string { return fmt.Sprintf("shell kill -%s $(cat %s/pid)\n", name, folder) }
	script := "break ask\nrun\n" + step + signal("CONT") + "continue\n" +
		signal("STOP") + step + signal("CONT") + "continue\n"
	require.NoError(t, os.WriteFile(folder+"/script", []byte(script), 0o644))
	rank := `cd "$1"; if [ $RYK_RANK = 1 ]; then echo $$ >pid; kill -STOP $$; exec "$0"; fi
		until [ -s pid ] && grep -q 'State:.T' /proc/$(cat pid)/status; do sleep 0.01; done
		gdb -nx -q -batch -x script "$0"
		true # gdb can trip over threads as they exit; the launcher still demands that the rank finalize`
	for launch, answer := range map[string]string{"--no-bind": "stepped 2 5 0", "--pin=auto": "stepped 1 5 0"} {
		_ = os.Remove(folder + "/pid")
		run := ranks(2, launch, "sh", "-c", rank, program(t, "queries.c", "-O0", "-fopenmp"), folder)
		output := fakeMachine(t, "44").with(run...).succeeds(t)
		assert.Equal(t, 2, strings.Count(output, answer), output)
	}
}
