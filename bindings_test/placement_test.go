package bindings_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fakeDriver is the path of the fake libcuda.so.1, for programs that link it.
func fakeDriver(t *testing.T) string {
	return strings.TrimPrefix(fakeMachine(t, "")[0], "LD_LIBRARY_PATH=") + "/libcuda.so.1"
}

func fakeLibrary(t *testing.T, name, source string, flags ...string) string {
	return once(t, name, func(path string) command {
		return command{"gcc", "-shared", "-fPIC", "fakes/" + source, "-o", path}.with(strict...).with(flags...)
	})
}

// everyWayToBind gives the commands that bind two ranks of a program which itself calls ryk_bind.
func everyWayToBind() map[string]command {
	return map[string]command{
		"launcher": ranks(2),
		"gather":   ranks(2, "--no-bind"),
		"wrapper":  ranks(2, "--no-bind", rankyoke, "bind"),
	}
}

func TestSeveralGPUsForARank(t *testing.T) {
	several := program(t, "several.f90")
	runs := []command{ranks(2, "--no-bind", several, "early")}
	for _, way := range everyWayToBind() {
		runs = append(runs, way.with(several))
	}
	for _, run := range runs {
		machine := fakeMachine(t, "44444")
		output := machine.with("RYK_GPUS_PER_RANK=2").with(run...).succeeds(t)
		assert.Equal(t, []string{"local 0 devices 0 1 gpus 0 1", "local 1 devices 0 1 gpus 2 3"}, sortedLines(output),
			run)
		assert.Equal(t, []string{"context.0", "context.1", "context.2", "context.3"}, machine.traces("context"))
	}
}

func TestShowNamesTheGPUsThatStayIdle(t *testing.T) {
	for name, way := range everyWayToBind() {
		r := fakeMachine(t, "444").with("RYK_SHOW=on").with(way...).with(program(t, "devices.c"), "gather").run(t)
		assert.Regexp(t, `GPU-00000002.* it stays idle`, r.stderr, name)
		assert.Equal(t, 1, strings.Count(r.stderr, "stays idle"), name)
	}
}

func TestInOrderTheDeviceIsTheLocalRank(t *testing.T) {
	for name, way := range everyWayToBind() {
		run := fakeMachine(t, "4224").with("RYK_BIND=order", "RYK_SELECT=name=K40").with(way...)
		output := run.with(program(t, "devices.c"), "gather").succeeds(t)
		assert.Regexp(t, `0/2 gpu 0 device 0 sees 2 .*1/2 gpu 3 device 1 sees 2 `, sortedLines(output), name)
	}
}

func TestProgramThatPassesItsLocalRank(t *testing.T) {
	app := once(t, "local-rank", func(path string) command {
		return command{"gcc", "programs/local_rank.c", fakeDriver(t), "-o", path}.with(strict...)
	})
	launched := ranks(2, app, "RYK_LOCAL_RANK")
	wrapped := command{"mpirun.mpich", "-n", "2", rankyoke, "bind", app, "MPI_LOCALRANKID"}
	for _, run := range []command{launched, wrapped} {
		assert.Equal(t, []string{"local rank 0 has GPU-00000001", "local rank 1 has GPU-00000002"},
			sortedLines(fakeMachine(t, "244").with("RYK_BIND=order", "RYK_MEMORY=8G").with(run...).succeeds(t)))
	}
	fakeMachine(t, "44").with(launched...).fails(t, "saw only 1 GPU, as device 0", "cuDeviceGet", "RYK_BIND=order")
	warned := fakeMachine(t, "44").with(wrapped...).run(t)
	assert.Regexp(t, "local rank 1 will see only 1 GPU.*RYK_BIND=order", warned.stderr)
	assert.NotContains(t, fakeMachine(t, "44").with(ranks(2, "false")...).run(t).stderr, "RYK_BIND")
}

func TestAbortOfARankThatAskedForAHiddenGPU(t *testing.T) {
	app := compiled(t, command{wrapper("mpicc"), "-DWITH_MPI"}.with(strict...), "../local_rank.c", fakeDriver(t))
	r := fakeMachine(t, "44").with(ranks(2, app, "RYK_LOCAL_RANK")...).run(t)
	assert.Regexp(t, "MPI_Abort was called on rank 1.*\n +remedy: .*saw only 1 GPU.*RYK_BIND=order", r.stderr)
}

func TestOpenMPRuntimeThatStartsBeforeMain(t *testing.T) {
	offload := fakeLibrary(t, "libomptarget.so", "omptarget.c", fakeDriver(t))
	app := compiled(t, command{wrapper("mpicc")}.with(strict...), "target.c", offload)
	for settings, wanted := range map[string][]string{
		"OMP_DEFAULT_DEVICE=1": {"rank 0 ran on 0", "rank 1 ran on 1"},
		"RYK_MAP=none,1":       {"rank 0 ran on -1", "rank 1 ran on 1"},
	} {
		for _, run := range []command{ranks(2, app), mpich(2).with(rankyoke, "bind", app), mpich(2).with(app)} {
			r := fakeMachine(t, "44").with(settings).with(run...).run(t)
			require.Zero(t, r.status, r.stderr)
			assert.Equal(t, wanted, sortedLines(r.stdout), run)
			late := !slices.Contains(run, rankyoke)
			assert.Equal(t, late, strings.Contains(r.stderr, "could not be hidden"), r.stderr)
		}
	}
}

func TestOddGPUsAreUsedAndCaptured(t *testing.T) {
	devices := program(t, "devices.c")
	for name, way := range everyWayToBind() {
		r := fakeMachine(t, "4l4").with(way...).with(devices, "gather").run(t)
		require.Zero(t, r.status, r.stderr)
		assert.Regexp(t, `gpu 0 .*gpu 2 `, sortedLines(r.stdout), name)
		assert.Equal(t, 1, strings.Count(r.stderr, "has lost GPU 1"), name)
	}
	fakeMachine(t, "l").with(ranks(1, "true")...).fails(t, "fallen off the bus")

	r := fakeMachine(t, "g").with(ranks(1, "--memory", "90G", "printenv", "RYK_GPU")...).run(t)
	assert.Contains(t, r.stdout, "GPU-00000000")
	assert.Contains(t, r.stderr, "does not report its memory")

	for _, gpus := range []string{"g", "4l4", "m4"} {
		captured := fakeMachine(t, gpus).with(rankyoke, "plan", "--capture", "-n", "2").succeeds(t)
		here := fakeMachine(t, gpus).with(rankyoke, "plan", "-n", "2").succeeds(t)
		assert.Equal(t, here, command{rankyoke, "plan", "-"}.feed(t, captured).stdout, gpus)
	}
}

func TestNumberInAMaskMeansWhatTheDriverSays(t *testing.T) {
	for mask, wanted := range map[string]string{"0": "MIG-00000100", "1": "GPU-00000001"} {
		run := fakeMachine(t, "m4").with("CUDA_VISIBLE_DEVICES="+mask, rankyoke, "bind", "printenv", "RYK_GPU")
		assert.Contains(t, run.succeeds(t), wanted)
	}
}

func TestMPSServerIsNobodysJob(t *testing.T) {
	r := fakeMachine(t, "4").with("FAKE_MPS=1").with(ranks(1, "true")...).run(t)
	assert.Zero(t, r.status)
	assert.Empty(t, r.stderr)
}

// waiting is a job of one rank that has said where it is, and waits for its input to end.
type waiting struct {
	*exec.Cmd
	output *bufio.Reader
}

func startWaiting(t *testing.T, run command) waiting {
	cmd := run.with("sh", "-c", `echo $RYK_GPU $(grep Cpus_allowed_list /proc/self/status); exec cat`).prepare(t)
	_, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	job := waiting{Cmd: cmd, output: bufio.NewReader(output)}
	t.Cleanup(job.kill)
	return job
}

func (w waiting) place(t *testing.T) (gpu, cpus string) {
	line, err := w.output.ReadString('\n')
	require.NoError(t, err)
	words := strings.Fields(line)
	return words[0], words[2]
}

func (w waiting) kill() {
	_ = w.Process.Kill()
	_ = w.Wait()
}

func TestJobsThatStartTogetherGetDifferentGPUsAndCores(t *testing.T) {
	for _, way := range []command{ranks(1), {rankyoke, "bind", "--"}} {
		folder := t.TempDir()
		machine := fakeMachine(t, "44").with("RYK_CLAIMS="+folder, "RYK_LOCAL_RANK=0", "RYK_LOCAL_SIZE=1")
		first := startWaiting(t, machine.with(way...))
		second := startWaiting(t, machine.with(way...))
		firstGPU, firstCPUs := first.place(t)
		secondGPU, secondCPUs := second.place(t)
		assert.NotEqual(t, firstGPU, secondGPU)
		assert.True(t, firstCPUs != secondCPUs || runtime.NumCPU() == 1, firstCPUs)

		third := machine.with(way...).with("printenv", "RYK_GPU")
		assert.Contains(t, third.run(t).stderr, "is busy")
		second.kill()
		r := third.run(t)
		assert.Equal(t, secondGPU+"\n", r.stdout, "a killed job leaves no claim")
		assert.Empty(t, r.stderr)
		files, _ := os.ReadDir(folder)
		assert.Empty(t, files)
	}
}

func TestProgramsThatBindThemselvesAvoidAnotherJob(t *testing.T) {
	machine := fakeMachine(t, "444").with("RYK_CLAIMS=" + t.TempDir())
	startWaiting(t, machine.with(ranks(1)...)).place(t)
	devices := program(t, "devices.c")
	runs := []command{mpich(2).with(devices, "early")}
	for _, way := range everyWayToBind() {
		runs = append(runs, way.with(devices, "gather"))
	}
	for _, run := range runs {
		assert.Regexp(t, `0/2 gpu 1 .*1/2 gpu 2 `, sortedLines(machine.with(run...).succeeds(t)), run)
	}
}

func TestMissingFolderOfClaimsIsNamed(t *testing.T) {
	r := ranks(2, "--claims", t.TempDir()+"/missing", "true").run(t)
	assert.Zero(t, r.status)
	assert.Contains(t, r.stderr, `/missing", which is not a folder`)
}

func TestMpiexecObeysMappingsAndTimeouts(t *testing.T) {
	mpiexec := command{wrapper("mpiexec")}
	cpus := command{"sh", "-c", "nproc"}
	assert.Equal(t, "1\n1\n", mpiexec.with("-n", "2", "--bind-to", "hwthread").with(cpus...).succeeds(t))
	assert.Equal(t, "1\n", mpiexec.with("-n", "1", "--map-by", "hwthread:PE=1").with(cpus...).succeeds(t))
	mpiexec.with("-n", "1", "--map-by", "slot:PE=100000", "true").fails(t, "is to have 100000 cores")
	mpiexec.with("--map-by", "l2cache", "true").fails(t, "cannot obey")
	mpiexec.with("-n", "1", "--timeout", "0.1", "sleep", "100").fails(t, "ran past its limit")
	command{"MPIEXEC_TIMEOUT=0.1"}.with(mpiexec...).with("-n", "1", "sleep", "100").fails(t, "ran past its limit")

	r := command{"OMP_NUM_THREADS=100000", rankyoke, "run", "-np", "2", "true"}.run(t)
	assert.Zero(t, r.status)
	assert.Contains(t, r.stderr, "OMP_NUM_THREADS is 100000")
}

// amdMachine runs a command where the kernel's files are those recorded on a machine with eight AMD GPUs.
func amdMachine(t *testing.T) command {
	if (command{"unshare", "--mount", "true"}).run(t).status != 0 {
		t.Skip("showing a process other kernel files needs the privilege to make namespaces")
	}
	text, err := os.ReadFile("../core/gpu/rocm/testdata/eight-mi210.txt")
	require.NoError(t, err)
	folder := t.TempDir()
	for line := range strings.Lines(string(text)) {
		name, content, _ := strings.Cut(line, " ")
		path := filepath.Join(folder, "class/kfd/kfd/topology/nodes", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(content, "|", "\n")), 0o644))
	}
	const enter = `set -e; mount --bind "$0/class" /sys/class
		mkdir -p "$0/dev/dri"; cd "$0/dev"; touch kfd null $(seq -f dri/renderD%g 128 135)
		mount --bind /dev/null null; mount --rbind . /dev; exec "$@"`
	// With this empty list of NVIDIA's GPUs, the harness sets no mask.
	return fakeMachine(t, "").with("unshare", "--mount", "sh", "-c", enter, folder)
}

func TestAMDGPUsAreBoundByTheirOwnMask(t *testing.T) {
	const second, third = "GPU-51276ac12ce05db3", "GPU-93bb3629c01aea1c"
	masks := command{"sh", "-c", "echo $ROCR_VISIBLE_DEVICES $HIP_VISIBLE_DEVICES ${CUDA_VISIBLE_DEVICES-unset}"}
	given := amdMachine(t).with("env", "ROCR_VISIBLE_DEVICES=0,1,2", "HIP_VISIBLE_DEVICES=1,2")
	assert.Equal(t, []string{second + " 0 unset", third + " 0 unset"},
		sortedLines(given.with(ranks(2, masks...)...).succeeds(t)))
	assert.Regexp(t, "ok +GPU +GPU 7 .AMD gfx90a", amdMachine(t).with(rankyoke, "doctor").succeeds(t))

	rocm := fakeLibrary(t, "rocm/libhsa-runtime64.so.1", "rocm.c", "-Wl,-soname,libhsa-runtime64.so.1")
	app := program(t, "radeon.c", rocm, "-Wl,-rpath,"+filepath.Dir(rocm))
	for name, way := range everyWayToBind() {
		assert.Equal(t, []string{
			second + " is device 0 of 1", third + " is device 0 of 1",
			"steered to device 0 of type 8", "steered to device 0 of type 8",
		}, sortedLines(given.with(way...).with(app, "steer").succeeds(t)), name)
	}
	late := given.with(ranks(2, "--no-bind", app, "late")...).run(t)
	assert.Contains(t, late.stdout, third+" is device 1 of 2")
	assert.Contains(t, late.stdout, "steered to device 1 of type 8")
	assert.Contains(t, late.stderr, "could not be hidden")
	given.with(ranks(2, app, "allocate")...).fails(t, "AMD GPU, whose memory")
	given.with(ranks(2, app, "send")...).fails(t, "in the memory of an AMD GPU")
}
