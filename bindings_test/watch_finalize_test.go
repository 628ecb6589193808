package bindings_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// finalizingEarly starts a job under Open MPI, and returns when all its ranks but the last are in MPI_Finalize.
// Its large messages move only while their senders help, and a file records each entry to the launcher's barrier.
func finalizingEarly(t *testing.T) running {
	folder := t.TempDir()
	barriers := compiled(t, command{"gcc", "-shared", "-fPIC"}.with(strict...), "notes_fences.c", "-ldl")
	job := under("openmpi", 4, "--mca", "btl_vader_single_copy_mechanism", "none", "env", "LD_PRELOAD="+barriers)
	started := startIn(t, folder, job.with(watching()...).with(builtFor(t, "openmpi").path, "unsent"))
	started.awaitReady(t)
	started.awaitReports(t, "ranks 0-2: in MPI_Finalize", 1)
	return started
}

func TestRanksStayOutOfTheLaunchersBarrierUntilAllFinalize(t *testing.T) {
	job := finalizingEarly(t)
	assert.NoFileExists(t, job.folder+"/fence")
	job.tellToGo(t)
	assert.FileExists(t, job.folder+"/fence")
}

func TestAStoppedWatcherKeepsNoRankFromFinalizing(t *testing.T) {
	job := finalizingEarly(t)
	_, key, _ := strings.Cut(filepath.Base(watchersFolders(t, job.folder)[0]), "-")
	files, err := filepath.Glob("/dev/shm/rankyoke-watch-*-" + key + "/watcher")
	require.NoError(t, err)
	require.Len(t, files, 1)
	watcher, err := os.ReadFile(files[0])
	require.NoError(t, err)

	send := func(signal string) { command{"sh", "-c", "kill -" + signal + " " + string(watcher)}.succeeds(t) }
	send("STOP")
	assert.Eventually(t, func() bool {
		_, err := os.Stat(job.folder + "/fence")
		return err == nil
	}, 2*time.Minute, 20*time.Millisecond)
	send("CONT")
	job.tellToGo(t)
}
