package bindings_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// processesWith finds those that have inherited a variable.
func processesWith(variable string) []string {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	return slices.DeleteFunc(paths, func(path string) bool {
		environment, _ := os.ReadFile(path)
		return !bytes.Contains(environment, []byte(variable))
	})
}

// pidOf reads labelled output until a rank has printed its pid.
func pidOf(t *testing.T, rank int, output io.Reader) int {
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		if digits, found := strings.CutPrefix(lines.Text(), fmt.Sprintf("[%d] pid ", rank)); found {
			pid, err := strconv.Atoi(digits)
			require.NoError(t, err)
			return pid
		}
	}
	require.FailNow(t, "the rank has printed no pid")
	return 0
}

func killAtRandom(t *testing.T, mixed string, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	n := 2 + random.IntN(4)
	singleCopy := []string{"auto", "off"}[random.IntN(2)]
	victim := random.IntN(n)
	folder := t.TempDir()
	mark := "TMPDIR=" + folder

	job := ranks(n, "--label", "--single-copy", singleCopy, mixed, fmt.Sprint(seed), "0", "file")
	launcher := command{mark}.with(job...).prepare(t)
	var stderr bytes.Buffer
	launcher.Dir = folder
	launcher.Stderr = &stderr
	stdout, err := launcher.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, launcher.Start())

	pid := pidOf(t, victim, stdout)
	// The pid comes before init, so the short delays strike while the job is starting.
	time.Sleep(time.Duration(random.Int64N(int64(70 * time.Millisecond))))
	requireNoNamedMemory(t, pid)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	_, _ = io.Copy(io.Discard, stdout)
	_ = launcher.Wait()

	require.Equal(t, 137, launcher.ProcessState.ExitCode(), stderr.String())
	report := fmt.Sprintf(`^rankyoke: error: rank %d was killed by signal 9.*\n  remedy: .*\n$`, victim)
	require.Regexp(t, report, stderr.String())
	require.Empty(t, processesWith(mark))
	_ = os.Remove(folder + "/file")
	left, _ := os.ReadDir(folder)
	require.Empty(t, left)
}

func TestKillingAnyRankAtAnyMomentEndsTheJobAndLeavesNothing(t *testing.T) {
	mixed := standard(t, "mixed.c")
	for seed := range uint64(200) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { killAtRandom(t, mixed, seed) })
	}
}

func TestTenMillionMixedCallsHoldMemorySteady(t *testing.T) {
	output := ranks(2, standard(t, "mixed.c"), "1", "10000000", t.TempDir()+"/file").succeeds(t)
	assert.Equal(t, 2, strings.Count(output, "peak KiB"), output)
	t.Log(output)
}
