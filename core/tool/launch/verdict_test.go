package launch

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
)

func TestARanksEndIsJudgedByWhatItHadDone(t *testing.T) {
	assert.Zero(t, rankEnd{state: shm.Launched}.judge())
	assert.Zero(t, rankEnd{state: shm.Finalized}.judge())
	for _, c := range []struct {
		end     rankEnd
		status  int
		endsJob bool
		// remedy is a pattern.
		remedy string
	}{
		{end: rankEnd{state: shm.Joined}, status: 1, endsJob: true, remedy: "call ryk_finalize"},
		{end: rankEnd{state: shm.Joined, code: 3}, status: 3, endsJob: true, remedy: "^the program itself"},
		{end: rankEnd{state: shm.Launched, code: 2}, status: 2, endsJob: true, remedy: "^$"},
		{end: rankEnd{state: shm.Finalized, code: 5}, status: 5, endsJob: false, remedy: "^$"},
		{end: rankEnd{signal: syscall.SIGKILL}, status: 137, endsJob: true, remedy: "out of memory"},
		{end: rankEnd{signal: syscall.SIGXCPU}, status: 152, endsJob: true, remedy: "ulimit -t"},
		{end: rankEnd{signal: syscall.SIGXCPU, forwarded: true}, status: 152, endsJob: true, remedy: "^$"},
	} {
		got := c.end.judge()
		assert.Equal(t, c.status, got.status, "%+v", c.end)
		assert.Equal(t, c.endsJob, got.endsJob, "%+v", c.end)
		assert.Regexp(t, c.remedy, got.problem.Remedy, "%+v", c.end)
	}
}

func TestFailureToStartNamesItsLimit(t *testing.T) {
	for cause, remedy := range map[error]string{
		syscall.EMFILE: "ulimit -n",
		syscall.EAGAIN: "ulimit -u",
		syscall.ENOMEM: "ulimit -v",
	} {
		problem := fault.From(cannotStart("app", 7, os.NewSyscallError("fork", cause)))
		assert.Contains(t, problem.Cause, `"app" as rank 7`)
		assert.Contains(t, problem.Remedy, remedy)
	}
}

func TestProgramIsLookedForInItsRanksFolderFirst(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(folder+"/true", nil, 0o755))
	paths, err := findPrograms([]Rank{{Args: []string{"true"}, Dir: folder}, {Args: []string{"true"}}})
	require.NoError(t, err)
	assert.Equal(t, folder+"/true", paths[0])
	assert.NotEqual(t, paths[0], paths[1])

	_, err = findPrograms([]Rank{{Args: []string{"true"}, Dir: folder + "/true"}})
	assert.ErrorContains(t, err, "is not a folder")
}
