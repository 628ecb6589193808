package bindings_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var pidLine = regexp.MustCompile(`pid (\d+)`)

// survivors lists the printed pids that are still running.
func survivors(output string) (alive []string) {
	for _, match := range pidLine.FindAllStringSubmatch(output, -1) {
		stat, err := os.ReadFile("/proc/" + match[1] + "/stat")
		if err == nil && !strings.Contains(string(stat), ") Z ") {
			alive = append(alive, match[1])
		}
	}
	return alive
}

func TestOneRanksEndEndsTheJob(t *testing.T) {
	endings := program(t, "endings.c")
	inScript := func(script string) command { return command{"sh", "-c", script, endings} }
	for _, c := range []struct {
		run    command
		status int
		words  string
	}{
		{run: command{endings, "crash"}, status: 139, words: "rank 1 was killed by signal 11, SIGSEGV"},
		{run: command{endings, "killed"}, status: 137, words: "rank 1 was killed by signal 9, SIGKILL"},
		{run: command{endings, "stubborn"}, status: 7, words: "rank 1 exited with status 7 without calling"},
		{run: command{endings, "forgets"}, status: 1, words: "status 0 without calling ryk_finalize"},
		{run: command{endings, "never-joins"}, status: 1, words: "rank 1 exited without calling ryk_init"},
		{run: inScript(`"$0" forgets; sleep 600`), status: 1, words: "without calling ryk_finalize, while the script"},
		{run: inScript(`"$0" none; "$0" none`), status: 16, words: "has already joined the job as rank"},
	} {
		r := ranks(3, c.run...).fails(t, c.words)
		assert.Equal(t, c.status, r.status, c.words)
		assert.Empty(t, survivors(r.stdout), c.words)
	}
}

func TestFailureAfterFinalizeLetsTheOthersFinish(t *testing.T) {
	r := ranks(3, program(t, "endings.c"), "late-failure").run(t)
	assert.Equal(t, 5, r.status)
	assert.Equal(t, 2, strings.Count(r.stdout, "results written"))
}

// started returns once every rank has printed its pid.
func started(t *testing.T, n int, words ...string) (launcher *exec.Cmd, pids string) {
	// A test that runs in the background inherits an ignored SIGINT.
	launcher = command{"env", "--default-signal"}.with(ranks(n, words...)...).prepare(t)
	pipe, err := launcher.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, launcher.Start())
	lines := bufio.NewReader(pipe)
	for range n {
		line, err := lines.ReadString('\n')
		require.NoError(t, err)
		pids += line
	}
	require.Len(t, survivors(pids), n)
	go func() { _, _ = io.Copy(io.Discard, lines) }()
	return launcher, pids
}

var namedMemory = regexp.MustCompile(`(?m)/dev/shm/\S+$|/SYSV\w+`)

// requireNoNamedMemory looks at what a process has mapped, since other jobs on the machine come and go in /dev/shm.
// Memory without a name cannot outlive the processes that hold it.
func requireNoNamedMemory(t *testing.T, pid int) {
	t.Helper()
	mappings, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	require.NoError(t, err)
	require.Contains(t, string(mappings), "/memfd:", "the process has the job's memory")
	require.Empty(t, namedMemory.FindAllString(string(mappings), -1))
}

func TestKillingTheLauncherLeavesNothing(t *testing.T) {
	endings := program(t, "endings.c")
	for _, run := range []command{
		{endings, "hangs"},
		{"sh", "-c", `setsid -w sh -c '"$0" hangs; true' "$0"; true`, endings},
		{"sh", "-c", `sleep 600 & echo pid $!; wait`},
	} {
		launcher, pids := started(t, 3, run...)
		requireNoNamedMemory(t, launcher.Process.Pid)
		require.NoError(t, launcher.Process.Kill())
		require.Error(t, launcher.Wait())
		allGone := func() bool { return survivors(pids) == nil }
		assert.Eventually(t, allGone, time.Minute, 10*time.Millisecond, "%v", run)
	}
}

func TestSignalsAreForwarded(t *testing.T) {
	for _, c := range []struct {
		scenario string
		signal   syscall.Signal
		status   int
	}{
		{scenario: "checkpoint", signal: syscall.SIGUSR1, status: 0},
		{scenario: "hangs", signal: syscall.SIGTERM, status: 143},
		{scenario: "hangs", signal: syscall.SIGINT, status: 130},
	} {
		launcher, pids := started(t, 3, program(t, "endings.c"), c.scenario)
		require.NoError(t, launcher.Process.Signal(c.signal))
		_ = launcher.Wait()
		assert.Equal(t, c.status, launcher.ProcessState.ExitCode(), c.signal)
		assert.Empty(t, survivors(pids))
	}
}

func TestOnlyRankZeroReadsInput(t *testing.T) {
	r := ranks(3, "--label", "sh", "-c", `echo "got '$(cat)'"`).feed(t, "100%s")
	assert.Equal(t, []string{"[0] got '100%s'", "[1] got ''", "[2] got ''"}, sortedLines(r.stdout))
}

func TestLinesStayWhole(t *testing.T) {
	script := `for i in $(seq 200); do
		printf a$RYK_RANK; head -c 5000 /dev/zero | tr '\0' $RYK_RANK; printf 'z\n'
	done; printf end`
	counts := map[string]int{}
	for _, line := range sortedLines(ranks(3, "sh", "-c", script).succeeds(t)) {
		counts[line]++
	}
	wanted := map[string]int{"end": 3}
	for rank := range 3 {
		wanted["a"+strings.Repeat(fmt.Sprint(rank), 5001)+"z"] = 200
	}
	assert.Equal(t, wanted, counts)
}

func TestLostOutputIsAFailure(t *testing.T) {
	command{"sh", "-c", `"$0" run -n 2 echo result >/dev/full`, rankyoke}.fails(t, "output is lost")
}

func TestRanksGetDisjointCPUsUnlessToldOtherwise(t *testing.T) {
	show := []string{"grep", "Cpus_allowed_list", "/proc/self/status"}
	own := command(show).succeeds(t)
	assert.Equal(t, own+own, ranks(2, "--pin", "off").with(show...).succeeds(t))
	assert.Equal(t, own+own, ranks(2, "--no-bind").with(show...).succeeds(t))
	if runtime.NumCPU() < 2 {
		t.Skip("pinning needs two CPUs")
	}
	for _, run := range []command{ranks(2), {"mpirun.mpich", "-n", "2", rankyoke, "bind"}} {
		pinned := sortedLines(run.with(show...).succeeds(t))
		assert.NotEqual(t, pinned[0], pinned[1], run)
	}
}

func TestRanksChildIsAWorldOfOne(t *testing.T) {
	assert.Len(t, sortedLines(ranks(2, program(t, "endings.c"), "child").succeeds(t)), 4)
}

func TestWrapperMayCloseDescriptors(t *testing.T) {
	const script = `for fd in $(seq 3 50); do eval "exec $fd>&-"; done; exec "$0" none`
	ranks(2, "bash", "-c", script, program(t, "endings.c")).succeeds(t)
}

func TestJobEndsAtItsTimeLimit(t *testing.T) {
	r := command{"MPIEXEC_TIMEOUT=1", wrapper("mpiexec"), "-n", "2", "sleep", "600"}.fails(t, "past its limit of 1s")
	assert.Equal(t, 110, r.status)
}

func TestBadCommandLines(t *testing.T) {
	ranks(4097, "true").fails(t, "from 1 to 4096 ranks")
	ranks(0, "true").fails(t, "-n is 0")
	ranks(2).fails(t, "no program is named")
	ranks(2, "--surplus", "gpu", "true").fails(t, "share, host or error")
	command{rankyoke, "run", "true"}.fails(t, "number of ranks")
	assert.Equal(t, 127, ranks(2, "no-such-program").fails(t, `cannot start "no-such-program"`).status)
	assert.Equal(t, 126, ranks(2, "./programs/check.h").fails(t, "permission denied").status)
	assert.Equal(t, "-n 3\n-n 3\n", command{rankyoke, "run", "-np", "2", "printf", `%s %s\n`, "-n", "3"}.succeeds(t))
}
