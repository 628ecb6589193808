package bind

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
)

func randomMask(random *rand.Rand, gpus int) string {
	var entries []string
	for _, gpu := range random.Perm(gpus)[:1+random.IntN(gpus)] {
		entries = append(entries, strconv.Itoa(gpu))
	}
	return strings.Join(entries, ",")
}

func randomJob(random *rand.Rand, alike bool) *Job {
	sockets := make([]int, 1+random.IntN(6))
	for i := range sockets {
		sockets[i] = random.IntN(2)
	}
	node := twoSockets(sockets...)
	for i := range node.GPUs {
		node.GPUs[i].FreeMiB = new(random.Uint64N(40960))
		node.GPUs[i].Mode = []Mode{Exclusive, Prohibited, Default, Default, Default, Default, Default, Default}[random.IntN(8)]
	}
	job := &Job{Nodes: []Node{node}, Ranks: make([]Rank, 1+random.IntN(12)), Env: config.Env{
		"RYK_SURPLUS": []string{"share", "share", "host", "error"}[random.IntN(4)],
		"RYK_MEMORY":  []string{"", "", "6G"}[random.IntN(3)],
		MaskVar:       randomMask(random, len(sockets)),
	}}
	pin := !alike && random.IntN(2) == 0
	for rank := range job.Ranks {
		job.Ranks[rank].Env = config.Env{"MPI_LOCALRANKID": strconv.Itoa(rank), "MPI_LOCALNRANKS": strconv.Itoa(len(job.Ranks))}
		if !alike && random.IntN(3) == 0 {
			job.Ranks[rank].Env[MaskVar] = randomMask(random, len(sockets))
		}
		if pin {
			job.Ranks[rank].CPUs = cpuset.Set{random.IntN(16)}
		}
	}
	return job
}

// capacityOf and maskOf restate the rules without the planner.
func capacityOf(job *Job, gpu int) int {
	g, capacity := job.Nodes[0].GPUs[gpu], math.MaxInt
	if g.Mode == Exclusive || job.Env["RYK_SURPLUS"] != "share" {
		capacity = 1
	}
	if job.Env["RYK_MEMORY"] != "" {
		capacity = min(capacity, int(*g.FreeMiB/6144))
	}
	if g.Mode == Prohibited {
		return 0
	}
	return capacity
}

func maskOf(job *Job, rank int) (gpus []int) {
	for entry := range strings.SplitSeq(job.Env.With(job.Ranks[rank].Env)[MaskVar], ",") {
		gpu, _ := strconv.Atoi(entry)
		gpus = append(gpus, gpu)
	}
	return gpus
}

// fits tells whether any assignment at all gives every rank a GPU, by Hall's condition.
func fits(job *Job) bool {
	for subset := range 1 << len(job.Nodes[0].GPUs) {
		room := 0
		for gpu := range job.Nodes[0].GPUs {
			room += min(capacityOf(job, gpu), len(job.Ranks)) * (subset >> gpu & 1)
		}
		for rank := range job.Ranks {
			if !slices.ContainsFunc(maskOf(job, rank), func(gpu int) bool { return subset>>gpu&1 == 0 }) {
				room--
			}
		}
		if room < 0 {
			return false
		}
	}
	return true
}

func TestInvariants(t *testing.T) {
	placed := 0
	for seed := range uint64(5000) {
		job, about := randomJob(rand.New(rand.NewPCG(seed, 0)), false), fmt.Sprint("seed ", seed)
		plan, err := Place(job)
		require.Equal(t, job.Env["RYK_SURPLUS"] == "host" || fits(job), err == nil, "%s: %v", about, err)
		if err != nil {
			continue
		}
		placed++
		loads := map[int]int{}
		var used cpuset.Set
		for rank, at := range plan.Ranks {
			if at.Unit != nil {
				loads[at.Unit.SMI]++
				require.Contains(t, maskOf(job, rank), at.Unit.SMI, about)
				require.LessOrEqual(t, loads[at.Unit.SMI], capacityOf(job, at.Unit.SMI), about)
			}
			if own := job.Ranks[rank].CPUs; own != nil {
				require.Equal(t, own, at.CPUs, about)
			} else {
				require.True(t, len(at.CPUs) > 0 && !used.Overlaps(at.CPUs), about)
			}
			used = cpuset.Union(used, at.CPUs)
		}
		require.True(t, job.Ranks[0].CPUs != nil || len(used) >= 8, about)
		for rank, at := range plan.Ranks {
			for _, gpu := range maskOf(job, rank) {
				couldMove := loads[gpu] < capacityOf(job, gpu) && (at.Unit == nil || loads[gpu]+2 <= loads[at.Unit.SMI])
				require.False(t, couldMove, "%s: rank %d is better off on GPU %d", about, rank, gpu)
			}
		}
	}
	require.Greater(t, placed, 2000)
}

func TestEachRankAloneGetsTheSameAnswer(t *testing.T) {
	compared := 0
	for seed := range uint64(2000) {
		job := randomJob(rand.New(rand.NewPCG(seed, 1)), true)
		if len(maskOf(job, 0)) == 1 {
			continue
		}
		plan, refusal := Place(job)
		for rank := range job.Ranks {
			alone, err := PlaceEarly(&Job{Nodes: job.Nodes, Env: job.Env, Ranks: job.Ranks[rank : rank+1]})
			require.Equal(t, refusal == nil, err == nil, "seed %d: %v", seed, err)
			if err == nil {
				require.Equal(t, plan.Ranks[rank].Row(rank), alone.Ranks[0].Row(rank), "seed %d", seed)
				compared++
			}
		}
	}
	require.Greater(t, compared, 2000)
}

func TestGatherKeepsWhatTheLauncherChose(t *testing.T) {
	for seed := range uint64(1000) {
		job := randomJob(rand.New(rand.NewPCG(seed, 2)), true)
		first, err := Place(job)
		if err != nil {
			continue
		}
		settings, _ := config.Parse(job.Env)
		for rank, at := range first.Ranks {
			job.Ranks[rank] = Rank{Env: Binding(job.Env, settings, at.UUID()), CPUs: at.CPUs}
		}
		second, err := Place(job)
		require.NoError(t, err, "seed %d", seed)
		require.Empty(t, second.Clashes)
		before, _ := summary(first)
		after, _ := summary(second)
		require.Equal(t, before, after, "seed %d", seed)
	}
}
