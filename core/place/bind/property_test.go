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
	"rankyoke/core/gpu"
)

func randomMask(random *rand.Rand, gpus int) string {
	var entries []string
	for _, card := range random.Perm(gpus)[:1+random.IntN(gpus)] {
		entries = append(entries, strconv.Itoa(card))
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
		node.GPUs[i].Claimed = alike && random.IntN(4) == 0
		node.GPUs[i].Mode = [8]gpu.Mode{gpu.Exclusive, gpu.Prohibited}[random.IntN(8)]
	}
	job := &Job{Nodes: []Node{node}, Ranks: make([]Rank, 1+random.IntN(12)), Env: config.Env{
		"RYK_SURPLUS": []string{"share", "share", "host", "error"}[random.IntN(4)],
		"RYK_MEMORY":  []string{"", "", "6G"}[random.IntN(3)],
		gpu.CUDAMask:  randomMask(random, len(sockets)),
	}}
	if alike {
		job.Env["RYK_GPUS_PER_RANK"] = []string{"", "", "2"}[random.IntN(3)]
		job.Env[threadsVar] = []string{"", "", "3"}[random.IntN(3)]
	}
	pin := !alike && random.IntN(2) == 0
	for rank := range job.Ranks {
		job.Ranks[rank].Env = hydra(rank, len(job.Ranks))
		if !alike && random.IntN(3) == 0 {
			job.Ranks[rank].Env[gpu.CUDAMask] = randomMask(random, len(sockets))
		}
		if pin {
			job.Ranks[rank].CPUs = cpuset.Set{random.IntN(16)}
		}
	}
	return job
}

// capacityOf and maskOf restate the rules without the planner.
func capacityOf(job *Job, card int) int {
	g := job.Nodes[0].GPUs[card]
	capacity := math.MaxInt
	if g.Mode == gpu.Exclusive || job.Env["RYK_SURPLUS"] != "share" {
		capacity = 1
	}
	if job.Env["RYK_MEMORY"] != "" {
		capacity = min(capacity, int(*g.FreeMiB/6144))
	}
	if g.Mode == gpu.Prohibited {
		return 0
	}
	return capacity
}

func maskOf(job *Job, rank int) (gpus []int) {
	for entry := range strings.SplitSeq(job.Env.With(job.Ranks[rank].Env)[gpu.CUDAMask], ",") {
		card, _ := strconv.Atoi(entry)
		gpus = append(gpus, card)
	}
	return gpus
}

// fits tells whether any assignment at all gives every rank a GPU, by Hall's condition.
func fits(job *Job) bool {
	for subset := range 1 << len(job.Nodes[0].GPUs) {
		room := 0
		for card := range job.Nodes[0].GPUs {
			room += min(capacityOf(job, card), len(job.Ranks)) * (subset >> card & 1)
		}
		for rank := range job.Ranks {
			if !slices.ContainsFunc(maskOf(job, rank), func(card int) bool { return subset>>card&1 == 0 }) {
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
		job := randomJob(rand.New(rand.NewPCG(seed, 0)), false)
		about := fmt.Sprint("seed ", seed)
		plan, err := Place(job)
		require.Equal(t, job.Env["RYK_SURPLUS"] == "host" || fits(job), err == nil, "%s: %v", about, err)
		if err != nil {
			continue
		}
		placed++
		loads := map[int]int{}
		var used cpuset.Set
		for rank, at := range plan.Ranks {
			if at.Units != nil {
				loads[at.Units[0].SMI]++
				require.Contains(t, maskOf(job, rank), at.Units[0].SMI, about)
				require.LessOrEqual(t, loads[at.Units[0].SMI], capacityOf(job, at.Units[0].SMI), about)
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
			for _, card := range maskOf(job, rank) {
				emptier := at.Units == nil || loads[card]+2 <= loads[at.Units[0].SMI]
				couldMove := emptier && loads[card] < capacityOf(job, card)
				require.False(t, couldMove, "%s: rank %d is better off on GPU %d", about, rank, card)
			}
		}
	}
	require.Greater(t, placed, 2000)
}

func TestEachRankAloneGetsTheSameAnswer(t *testing.T) {
	compared := 0
	for seed := range uint64(3000) {
		job := randomJob(rand.New(rand.NewPCG(seed, 1)), true)
		// A mask of just what one rank needs is taken to be the launcher's choice for that rank.
		if given := len(maskOf(job, 0)); given == 1 || strconv.Itoa(given) == job.Env["RYK_GPUS_PER_RANK"] {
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
			job.Ranks[rank] = Rank{Env: at.Assignment().Apply(job.Env, settings, ""), CPUs: at.CPUs}
		}
		second, err := Place(job)
		require.NoError(t, err, "seed %d", seed)
		require.Empty(t, second.Clashes)
		before, _ := summary(first)
		after, _ := summary(second)
		require.Equal(t, before, after, "seed %d", seed)
	}
}
