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

// namedSharedMemory lists what outlives its processes.
func namedSharedMemory() []string {
	names, _ := filepath.Glob("/dev/shm/*")
	table, _ := os.ReadFile("/proc/sysvipc/shm")
	for line := range strings.Lines(string(table)) {
		names = append(names, "System V "+strings.Fields(line)[1])
	}
	return names
}

func TestKillingAnyRankAtAnyMomentEndsTheJobAndLeavesNothing(t *testing.T) {
	mixed, folder, before := standard(t, "mixed.c"), t.TempDir(), namedSharedMemory()
	mark := "TMPDIR=" + folder
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		n, singleCopy := 2+random.IntN(4), []string{"auto", "off"}[random.IntN(2)]
		launcher := command{mark}.with(ranks(n, "--label", "--single-copy", singleCopy, mixed, fmt.Sprint(seed), "0", "file")...).prepare(t)
		var stderr bytes.Buffer
		launcher.Dir, launcher.Stderr = folder, &stderr
		stdout, err := launcher.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, launcher.Start())

		victim, lines, pid := random.IntN(n), bufio.NewScanner(stdout), 0
		for pid == 0 && lines.Scan() {
			pid, _ = strconv.Atoi(strings.TrimPrefix(lines.Text(), fmt.Sprintf("[%d] pid ", victim)))
		}
		require.Positive(t, pid, "seed %d", seed)
		// The pid comes before init, so the short delays strike while the job is starting.
		time.Sleep(time.Duration(random.Int64N(int64(70 * time.Millisecond))))
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL), "seed %d", seed)
		_, _ = io.Copy(io.Discard, stdout)
		_ = launcher.Wait()

		require.Equal(t, 137, launcher.ProcessState.ExitCode(), "seed %d: %s", seed, &stderr)
		require.Regexp(t, fmt.Sprintf(`^rankyoke: error: rank %d was killed by signal 9.*\n  remedy: .*\n$`, victim), stderr.String(), "seed %d", seed)
		require.Empty(t, processesWith(mark), "seed %d", seed)
		_ = os.Remove(folder + "/file")
		left, _ := os.ReadDir(folder)
		require.Empty(t, left, "seed %d", seed)
	}
	assert.Subset(t, before, namedSharedMemory())
}

func TestTenMillionMixedCallsHoldMemorySteady(t *testing.T) {
	output := ranks(2, standard(t, "mixed.c"), "1", "10000000", t.TempDir()+"/file").succeeds(t)
	assert.Equal(t, 2, strings.Count(output, "peak KiB"), output)
	t.Log(output)
}
