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
		if stat, err := os.ReadFile("/proc/" + match[1] + "/stat"); err == nil && !strings.Contains(string(stat), ") Z ") {
			alive = append(alive, match[1])
		}
	}
	return alive
}

func TestOneRanksEndEndsTheJob(t *testing.T) {
	endings := program(t, "endings.c")
	for _, c := range []struct {
		run    command
		status int
		words  string
	}{
		{command{endings, "crash"}, 139, "rank 1 was killed by signal 11, SIGSEGV"},
		{command{endings, "killed"}, 137, "rank 1 was killed by signal 9, SIGKILL"},
		{command{endings, "stubborn"}, 7, "rank 1 exited with status 7 without calling ryk_finalize"},
		{command{endings, "forgets"}, 1, "rank 1 exited with status 0 without calling ryk_finalize"},
		{command{endings, "never-joins"}, 1, "rank 1 exited without calling ryk_init"},
		{command{"sh", "-c", `"$0" forgets; sleep 600`, endings}, 1, "rank 1 ended without calling ryk_finalize, while the script"},
		{command{"sh", "-c", `"$0" none; "$0" none`, endings}, 16, "has already joined the job as rank"},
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

func TestKillingTheLauncherLeavesNothing(t *testing.T) {
	endings := program(t, "endings.c")
	before, _ := os.ReadDir("/dev/shm")
	for _, run := range []command{
		{endings, "hangs"},
		{"sh", "-c", `setsid -w sh -c '"$0" hangs; true' "$0"; true`, endings},
		{"sh", "-c", `sleep 600 & echo pid $!; wait`},
	} {
		launcher, pids := started(t, 3, run...)
		require.NoError(t, launcher.Process.Kill())
		require.Error(t, launcher.Wait())
		assert.Eventually(t, func() bool { return survivors(pids) == nil }, 10*time.Second, 10*time.Millisecond, "%v", run)
	}
	after, _ := os.ReadDir("/dev/shm")
	assert.Len(t, after, len(before))
}

func TestSignalsAreForwarded(t *testing.T) {
	for _, c := range []struct {
		scenario string
		signal   syscall.Signal
		status   int
	}{{"checkpoint", syscall.SIGUSR1, 0}, {"hangs", syscall.SIGTERM, 143}, {"hangs", syscall.SIGINT, 130}} {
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
	script := `for i in $(seq 200); do printf a$RYK_RANK; head -c 5000 /dev/zero | tr '\0' $RYK_RANK; printf 'z\n'; done; printf end`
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
	ranks(2, "bash", "-c", `for fd in $(seq 3 50); do eval "exec $fd>&-"; done; exec "$0" none`, program(t, "endings.c")).succeeds(t)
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
