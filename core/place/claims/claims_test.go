package claims

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/gpu"
	"rankyoke/core/place/bind"
)

func workstation(gpus int) bind.Node {
	cpus, _ := cpuset.Parse("0-23")
	node := bind.Node{AllowedCPUs: cpus, Shared: true}
	for i := range gpus {
		node.GPUs = append(node.GPUs, gpu.Card{UUID: fmt.Sprint("GPU-", i)})
	}
	return node
}

// bindRank does what a rank does that binds itself.
func bindRank(t *testing.T, folder, job string, node bind.Node, rank, size int) (*bind.Placement, *Claims) {
	held := Open(folder, job)
	require.NotNil(t, held)
	held.Mark(&node)
	env := config.Env{config.LocalRankVar: strconv.Itoa(rank), config.LocalSizeVar: strconv.Itoa(size)}
	plan, err := bind.PlaceEarly(&bind.Job{Nodes: []bind.Node{node}, Ranks: []bind.Rank{{Env: env}}})
	require.NoError(t, err)
	held.Take(plan)
	held.Announce(&plan.Ranks[0])
	held.EndTurn()
	return &plan.Ranks[0], held
}

func TestJobsWhoseRanksArriveInAnyOrder(t *testing.T) {
	const gpus = 6
	folder := t.TempDir()
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		type arrival struct{ job, rank, size int }
		var arrivals []arrival
		for job := range 3 {
			size := 1 + random.IntN(3)
			for rank := range size {
				arrivals = append(arrivals, arrival{job: job, rank: rank, size: size})
			}
		}
		// Jobs share nothing if they fit together. Otherwise a job's ranks still do not share with each other.
		fit := len(arrivals) <= gpus
		used := map[string]bool{}
		cpus := map[int]cpuset.Set{}
		var all []*Claims
		for _, i := range random.Perm(len(arrivals)) {
			a := arrivals[i]
			at, held := bindRank(t, folder, strconv.Itoa(a.job), workstation(gpus), a.rank, a.size)
			all = append(all, held)
			if fit {
				a.job = 0
			}
			key := fmt.Sprint(a.job, at.UUID())
			require.False(t, used[key] || cpus[a.job].Overlaps(at.CPUs), "seed %d", seed)
			used[key] = true
			cpus[a.job] = cpuset.Union(cpus[a.job], at.CPUs)
		}
		for _, held := range all {
			held.Drop()
		}
	}
	files, _ := os.ReadDir(folder)
	assert.Empty(t, files)
}

func TestAHolderThatCameAfterTheFirstRankIsTakenForASibling(t *testing.T) {
	folder := t.TempDir()
	_, first := bindRank(t, folder, "job", workstation(2), 0, 2)
	defer first.Drop()
	node := workstation(2)
	node.GPUs[0].HeldBy = 12345
	at, second := bindRank(t, folder, "job", node, 1, 2)
	defer second.Drop()
	assert.Equal(t, "GPU-1", at.UUID())
	assert.Equal(t, map[string]int{"GPU-0": 1}, second.Siblings(&node, 1))
}

func TestWithoutAFolderNothingIsClaimed(t *testing.T) {
	assert.Nil(t, Open("", "job"))
	assert.Nil(t, Open(t.TempDir()+"/missing", "job"))
}
