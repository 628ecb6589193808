package watch

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
	"rankyoke/core/engine/deadlock/counts"
	"rankyoke/core/place/bind"
)

const ranksOnANode = 8

// madeUpRank has exchanged halos with six neighbours. Every third rank waits for one with a tag that was never sent,
// and the others for those in an allreduce.
func madeUpRank(rank, size int) counts.Rank {
	const world, steps = 1, 1000
	allreduce := counts.CollectiveCall{Kind: "ryk_allreduce", Call: "ryk_allreduce", Root: counts.None, Bytes: 8}
	view := counts.Comm{ID: world, Name: "MPI_COMM_WORLD", Rank: rank, Size: size, LikeWorld: true, Collectives: steps}
	for range 16 {
		view.Recent = append(view.Recent, allreduce)
	}
	r := counts.Rank{Rank: rank, Size: size, Node: fmt.Sprint("node", rank/ranksOnANode)}
	for _, distance := range []int{1, size - 1, 50, size - 50, 2500, size - 2500} {
		sent := counts.Tally{Comm: world, Peer: (rank + distance) % size, Count: steps}
		received := sent
		received.Received = true
		r.Tallies = append(r.Tallies, sent, received)
	}
	wait := counts.Wait{Call: counts.Call{Name: "ryk_recv"}}
	wait.Operations = []counts.Operation{{Kind: counts.Receive, Comm: world, Peer: (rank + 1) % size, Tag: 7}}
	if rank%3 != 0 {
		view.Collectives++
		wait.Name = allreduce.Call
		wait.Operations = []counts.Operation{{Kind: counts.Collective, Comm: world, Ordinal: view.Collectives}}
	}
	r.Comms = []counts.Comm{view}
	r.Waits = []counts.Wait{wait}
	return r
}

func madeUpStall(t testing.TB, nodes int) folder {
	f, err := makeFolder(t.TempDir(), "key")
	require.NoError(t, err)
	require.NoError(t, f.ask("survey-1"))
	for node := range nodes {
		var a answer
		for i := range ranksOnANode {
			a.Ranks = append(a.Ranks, madeUpRank(node*ranksOnANode+i, nodes*ranksOnANode))
			a.Waited = append(a.Waited, time.Minute)
		}
		name := fmt.Sprint("node", node)
		require.NoError(t, os.WriteFile(f.path(nodesFolder, name), nil, 0o600))
		require.NoError(t, f.write(a, "survey-1", name))
	}
	return f
}

func TestAStallOf100000RanksFitsOnAScreen(t *testing.T) {
	f := madeUpStall(t, 12500)
	report := newPicture(f, f.gather("survey-1")).report(true)
	assert.Contains(t, report, "deadlock: every rank is waiting")
	assert.Contains(t, report, "66666 ranks (1-2,4-5,7-8,10-11,13-14,16-17,...): in MPI_Allreduce")
	assert.Contains(t, report, "waiting for a message from its rank+1 with tag 7")
	assert.LessOrEqual(t, strings.Count(report, "\n"), 10, report)
	assert.Less(t, len(report), 1000, report)
}

// BenchmarkMerging100000Ranks reads the answers of 12,500 nodes, judges them and words the report.
func BenchmarkMerging100000Ranks(b *testing.B) {
	f := madeUpStall(b, 12500)
	for b.Loop() {
		newPicture(f, f.gather("survey-1")).report(true)
	}
}

func TestTwoJobsWithOneKeyProveNothing(t *testing.T) {
	f := madeUpStall(t, 400)
	r := f.gather("survey-1")
	require.True(t, newPicture(f, r).Deadlocked)
	r.answers["another"] = r.answers["node0"]
	p := newPicture(f, r)
	assert.False(t, p.Deadlocked)
	assert.Contains(t, p.report(true), "two jobs share")
}

func TestManySilentNodesTakeOneLine(t *testing.T) {
	f := madeUpStall(t, 400)
	r := f.gather("survey-1")
	for node := 100; node < 300; node++ {
		name := fmt.Sprint("node", node)
		silent := roster{Host: name}
		for _, rank := range r.answers[name].Ranks {
			silent.Ranks = append(silent.Ranks, rank.Rank)
		}
		r.silent = append(r.silent, silent)
		delete(r.answers, name)
	}
	p := newPicture(f, r)
	assert.False(t, p.Deadlocked)
	assert.Contains(t, p.report(true), "ranks 800-2399: on 200 nodes that do not answer (node100, node101, ")
}

func TestAStallIsReportedAsItDoubles(t *testing.T) {
	at := func(waited time.Duration, progress uint64, deadlocked bool) *picture {
		return &picture{
			Verdict: &counts.Verdict{Deadlocked: deadlocked},
			job:     []*counts.Rank{{Progress: progress}},
			longest: reported{Progress: progress, Waited: waited},
		}
	}
	told := reported{Progress: 5, Waited: time.Minute}
	assert.True(t, at(time.Minute, 5, false).isNews(reported{}))
	assert.False(t, at(70*time.Second, 5, false).isNews(told))
	assert.True(t, at(2*time.Minute, 5, false).isNews(told))
	assert.True(t, at(time.Minute, 9, false).isNews(told), "another stall")
	assert.True(t, at(70*time.Second, 5, true).isNews(told), "it has become a deadlock")
	told.Deadlocked = true
	assert.False(t, at(time.Hour, 5, true).isNews(told))
}

func TestAFolderThatOthersCanWriteIsRefused(t *testing.T) {
	parent := t.TempDir()
	require.NoError(t, os.Symlink(t.TempDir(), parent+"/"+folderPrefix+"link"))
	require.NoError(t, os.Mkdir(parent+"/"+folderPrefix+"open", 0o700))
	require.NoError(t, os.Chmod(parent+"/"+folderPrefix+"open", 0o777))
	for _, key := range []string{"link", "open"} {
		_, err := makeFolder(parent, key)
		assert.ErrorContains(t, err, "is not a folder that this user alone can write", key)
	}
}

func TestEachStepOfAnAllocationIsAJobOfItsOwn(t *testing.T) {
	key := func(step, node string) string {
		env := config.Env{"SLURM_JOB_ID": "7", "SLURM_STEP_ID": step, "SLURM_NODEID": node}
		return jobKey(env, bind.Launch{Launcher: "Slurm", Size: 2})
	}
	assert.Equal(t, key("0", "0"), key("0", "1"))
	assert.NotEqual(t, key("0", "0"), key("1", "0"))
}
