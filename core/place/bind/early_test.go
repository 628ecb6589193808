package bind

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/cpuset"
	"rankyoke/core/gpu"
)

const coresPerNUMA = 16

func span(first, count int) (set cpuset.Set) {
	for cpu := range count {
		set = append(set, first+cpu)
	}
	return set
}

// evenNode has the same number of GPUs on each NUMA node, in a random order.
func evenNode(random *rand.Rand, numaNodes, gpusEach int) Node {
	node := Node{Hostname: "node", NUMA: map[int]cpuset.Set{}}
	for id := range numaNodes {
		node.NUMA[id] = span(id*coresPerNUMA, coresPerNUMA)
	}
	for number, place := range random.Perm(numaNodes * gpusEach) {
		node.GPUs = append(node.GPUs, a100(number, place%numaNodes))
	}
	return node
}

// pinnings are the ways in which launchers give out CPUs. The number of ranks is a multiple of that of the NUMA nodes.
var pinnings = map[string]func(rank, ranks, numaNodes int) cpuset.Set{
	"whole nodes in turn":   func(r, _, d int) cpuset.Set { return span(r%d*coresPerNUMA, coresPerNUMA) },
	"whole nodes in blocks": func(r, n, d int) cpuset.Set { return span(r*d/n*coresPerNUMA, coresPerNUMA) },
	"one core, in turn":     func(r, _, d int) cpuset.Set { return span(r%d*coresPerNUMA+r/d, 1) },
	"one core, in blocks":   func(r, n, d int) cpuset.Set { return span(r*d/n*coresPerNUMA+r%(n/d), 1) },
	"equal shares":          func(r, n, d int) cpuset.Set { return span(r*d*coresPerNUMA/n, d*coresPerNUMA/n) },
	"side by side":          func(r, _, _ int) cpuset.Set { return span(r, 1) },
}

func pinnedJob(node Node, ranks int, pin func(rank, ranks, numaNodes int) cpuset.Set) *Job {
	job := &Job{Nodes: []Node{node}}
	for rank := range ranks {
		job.Ranks = append(job.Ranks, Rank{Env: hydra(rank, ranks), CPUs: pin(rank, ranks, len(node.NUMA))})
	}
	return job
}

// quality counts the GPUs that are near their ranks, and gives the difference between the greatest load and the least.
func quality(plan *Plan) (near, spread int) {
	loads := map[string]int{}
	for _, card := range plan.Ranks[0].Node.GPUs {
		loads[card.UUID] = 0
	}
	for _, at := range plan.Ranks {
		for _, unit := range at.Units {
			loads[unit.UUID]++
			if at.CPUs.Overlaps(at.Node.NUMA[unit.NUMA]) {
				near++
			}
		}
	}
	all := slices.Collect(maps.Values(loads))
	return near, slices.Max(all) - slices.Min(all)
}

func TestEarlyBindingIsAsNearAndEvenAsTheGather(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 3))
		numaNodes := 1 << random.IntN(3)
		gpusEach := 1 << random.IntN(3)
		node := evenNode(random, numaNodes, gpusEach)
		ranks := numaNodes << random.IntN(4)
		perRank := 1 + random.IntN(min(gpusEach, 2))
		for name, pin := range pinnings {
			about := fmt.Sprintf("seed %d, %s, %d ranks of %d GPUs on %d by %d", seed, name, ranks, perRank, numaNodes,
				gpusEach)
			job := pinnedJob(node, ranks, pin)
			job.Env = env(fmt.Sprint("RYK_GPUS_PER_RANK=", perRank))
			gathered, err := Place(job)
			require.NoError(t, err, about)
			early, err := PlaceEarly(job)
			require.NoError(t, err, about)
			bestNear, bestSpread := quality(gathered)
			near, spread := quality(early)
			require.LessOrEqual(t, max(spread, bestSpread), 1, about)
			require.GreaterOrEqual(t, near, bestNear, about)
		}
	}
}

func TestNodesThatShareALayoutArePlacedAsEachWouldBeAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(0, 7))
	whole := &Job{Env: env("RYK_GPUS_PER_RANK=2")}
	var wanted string
	for number := range 200 {
		node := evenNode(random, 2, 2)
		node.BootID = fmt.Sprint(number)
		node.GPUs[0].Claimed = random.IntN(4) == 0
		one := pinnedJob(node, 2, func(_, _, _ int) cpuset.Set { return span(random.IntN(2)*coresPerNUMA, 1) })
		one.Env = whole.Env
		plan, err := Place(one)
		require.NoError(t, err)
		gpus, _ := summary(plan)
		wanted += gpus
		whole.Nodes = append(whole.Nodes, node)
		for _, rank := range one.Ranks {
			whole.Ranks = append(whole.Ranks, Rank{Node: number, CPUs: rank.CPUs})
		}
	}
	plan, err := Place(whole)
	require.NoError(t, err)
	gpus, _ := summary(plan)
	require.Equal(t, wanted, gpus)
}

func TestRanksPinnedAtRandomStayEvenIfEachKnowsTheEarlierOnes(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 4))
		node := evenNode(random, 1+random.IntN(4), 1+random.IntN(3))
		node.Siblings = map[string]int{}
		job := pinnedJob(node, 1+random.IntN(16), func(_, _, numaNodes int) cpuset.Set {
			return span(random.IntN(numaNodes*coresPerNUMA), 1)
		})
		var together Plan
		for _, rank := range random.Perm(len(job.Ranks)) {
			alone, err := PlaceEarly(&Job{Nodes: job.Nodes, Ranks: job.Ranks[rank : rank+1]})
			require.NoError(t, err)
			node.Siblings[alone.Ranks[0].UUID()]++
			together.Ranks = append(together.Ranks, alone.Ranks[0])
		}
		_, spread := quality(&together)
		require.LessOrEqual(t, spread, 1, "seed %d", seed)
	}
}

func TestInOrderEveryRankSeesOneListAndIsAtItsLocalRank(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 5))
		numaNodes := 1 << random.IntN(3)
		node := evenNode(random, numaNodes, 2)
		node.GPUs[0].Claimed = random.IntN(2) == 0
		for name, pin := range pinnings {
			job := pinnedJob(node, numaNodes<<random.IntN(2), pin)
			job.Env = env("RYK_BIND=order")
			for _, place := range []func(*Job) (*Plan, error){Place, PlaceEarly} {
				plan, err := place(job)
				require.NoError(t, err)
				list := plan.Ranks[0].Variables()[gpu.CUDAMask]
				shown := uuidsOf(plan.Ranks[0].Shown)
				require.Len(t, slices.Compact(slices.Sorted(slices.Values(shown))), len(job.Ranks))
				for rank, at := range plan.Ranks {
					require.Equal(t, list, at.Variables()[gpu.CUDAMask], "seed %d, %s", seed, name)
					require.Equal(t, shown[rank], at.UUID(), "seed %d, %s", seed, name)
				}
			}
		}
	}
}

func TestEveryRankHasRoomForItsThreadsOrThereIsAWarning(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 6))
		node := evenNode(random, 1+random.IntN(4), 1)
		node.GPUs = node.GPUs[:random.IntN(len(node.GPUs)+1)]
		node.Shared = random.IntN(2) == 0
		node.BusyCPUs = span(random.IntN(8), random.IntN(8))
		threads := 2 + random.IntN(12)
		job := pinnedJob(node, 1+random.IntN(12), func(_, _, _ int) cpuset.Set { return nil })
		job.Env = env(fmt.Sprint("OMP_NUM_THREADS=", threads))
		fits := threads*len(job.Ranks) <= len(node.NUMA)*coresPerNUMA
		for _, place := range []func(*Job) (*Plan, error){Place, PlaceEarly} {
			plan, err := place(job)
			require.NoError(t, err)
			require.Equal(t, fits, plan.Warnings == nil, "seed %d: %v", seed, plan.Warnings)
			for _, at := range plan.Ranks {
				require.True(t, !fits || len(at.CPUs) >= threads, "seed %d", seed)
			}
		}
	}
}
