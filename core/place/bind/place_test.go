package bind

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
)

func cpus(list string) cpuset.Set {
	set, _ := cpuset.Parse(list)
	return set
}

// twoSockets has eight CPUs on each socket, and a GPU on each socket named.
func twoSockets(sockets ...int) Node {
	node := Node{Hostname: "node", BootID: "boot", NUMA: map[int]cpuset.Set{0: cpus("0-7"), 8: cpus("8-15")}}
	for i, socket := range sockets {
		node.GPUs = append(node.GPUs, a100(i, 8*socket))
	}
	return node
}

func a100(number, numa int) gpu.Card {
	return gpu.Card{
		UUID: fmt.Sprintf("GPU-e53%x0000-0000-4000-8000-00000000000a", number), Name: "A100",
		PCI: fmt.Sprintf("000%x:01:00.0", number), NUMA: &numa, MemoryMiB: 40960, CC: "8.0",
	}
}

func edited(node Node, edit func(*Node)) Node {
	edit(&node)
	return node
}

func env(entries string) config.Env { return config.EnvOf(strings.Fields(entries)) }

func hydra(rank, size int) config.Env {
	return config.Env{"MPI_LOCALRANKID": strconv.Itoa(rank), "MPI_LOCALNRANKS": strconv.Itoa(size)}
}

// summary is each rank's GPU numbers, joined by plus signs, or - on the host; and each rank's CPUs.
func summary(plan *Plan) (gpus, shares string) {
	for rank, at := range plan.Ranks {
		var numbers []string
		for _, own := range at.Row(rank).GPUs {
			numbers = append(numbers, strconv.Itoa(own.SMI))
		}
		gpus += cmp.Or(strings.Join(numbers, "+"), "-")
		shares += " " + at.CPUs.String()
	}
	return gpus, strings.TrimSpace(shares)
}

func unpinned(ranks int) []Rank { return make([]Rank, ranks) }

func pinned(lists ...string) (ranks []Rank) {
	for _, list := range lists {
		ranks = append(ranks, Rank{CPUs: cpus(list)})
	}
	return ranks
}

func masked(masks ...string) (ranks []Rank) {
	for _, mask := range masks {
		ranks = append(ranks, Rank{Env: config.Env{gpu.CUDAMask: mask}})
	}
	return ranks
}

// example is a job on one node, and its summary. warns is a part of a warning, or empty if there must be none.
type example struct {
	node              Node
	env               string
	ranks             []Rank
	gpus, cpus, warns string
}

var examples = map[string]example{
	"near cores":              {node: twoSockets(1, 0), ranks: unpinned(4), gpus: "0101", cpus: "8-11 0-3 12-15 4-7"},
	"half the cores may idle": {node: twoSockets(1), ranks: unpinned(2), gpus: "00", cpus: "8-11 12-15"},
	"no rank is left short": {
		node: twoSockets(1), ranks: unpinned(9), gpus: "000000000", cpus: "8 9-10 11-12 13-14 15 0-1 2-3 4-5 6-7",
	},
	"host ranks get the far cores": {
		node: twoSockets(1), env: "RYK_SURPLUS=host", ranks: unpinned(2), gpus: "0-", cpus: "8-15 0-7",
	},
	"without GPUs no core idles": {node: twoSockets(), ranks: unpinned(1), gpus: "-", cpus: "0-15"},
	"pinning off": {
		node: twoSockets(0), env: "RYK_PIN=off", ranks: unpinned(2), gpus: "00", cpus: "0-15 0-15",
	},
	"more ranks than CPUs": {
		node:  edited(twoSockets(), func(n *Node) { n.AllowedCPUs = cpus("2-3") }),
		ranks: unpinned(3), gpus: "---", cpus: "2-3 2-3 2-3",
	},
	"threads stay with their core": {
		node: edited(twoSockets(0), func(n *Node) {
			n.Cores = []cpuset.Set{{0, 4}, {1, 5}, {2, 6}, {3, 7}}
			n.AllowedCPUs = cpus("0-7")
		}),
		ranks: unpinned(2), gpus: "00", cpus: "0-1,4-5 2-3,6-7",
	},
	"pinned ranks take near GPUs": {node: twoSockets(0, 0, 1, 1), ranks: pinned("8", "9"), gpus: "23", cpus: "8 9"},
	"the last round goes near": {
		node: twoSockets(0, 0, 1, 1), ranks: pinned("0", "1", "2", "8", "9", "10"), gpus: "010232",
		cpus: "0 1 2 8 9 10",
	},
	"nearness never idles a GPU": {node: twoSockets(0, 1), ranks: pinned("0", "1"), gpus: "01", cpus: "0 1"},
	"an earlier rank moves aside": {
		node: twoSockets(0, 0), env: "RYK_SURPLUS=error",
		ranks: masked("0,1", "0"), gpus: "10", cpus: "0-3 4-7",
	},
	"a map counts within the mask": {
		node: twoSockets(0, 0, 0), env: "CUDA_VISIBLE_DEVICES=2,0 RYK_MAP=1,none,gpu-E532",
		ranks: unpinned(3), gpus: "0-2", cpus: "0-3 8-15 4-7",
	},
	"MPS shares an exclusive GPU": {
		node: edited(twoSockets(0), func(n *Node) {
			n.GPUs[0].Mode = gpu.Exclusive
			n.MPS = true
		}),
		ranks: unpinned(2), gpus: "00", cpus: "0-3 4-7",
	},
	"memory sets the capacity": {
		node: edited(twoSockets(0, 0), func(n *Node) { n.GPUs[0].FreeMiB = new(uint64(11000)) }),
		env:  "RYK_MEMORY=10G", ranks: unpinned(4), gpus: "0111", cpus: "0-1 2-3 4-5 6-7",
	},
	"a busy GPU comes last in each round": {
		node:  edited(twoSockets(0, 0), func(n *Node) { n.GPUs[0].HeldBy = 7 }),
		ranks: unpinned(3), gpus: "101", cpus: "0-4 5-9 10-15", warns: "held by process 7",
	},
	"an idle GPU beats a near one": {
		node:  edited(twoSockets(0, 1), func(n *Node) { n.GPUs[0].Claimed = true }),
		ranks: pinned("0"), gpus: "1", cpus: "0",
	},
	"a job leaves the cores of the GPUs that it leaves": {
		node:  edited(twoSockets(0, 0, 1, 1), func(n *Node) { n.Shared = true }),
		ranks: unpinned(1), gpus: "0", cpus: "0-3",
	},
	"claimed cores are avoided": {
		node:  edited(twoSockets(), func(n *Node) { n.BusyCPUs = cpus("0-3,8-11") }),
		ranks: unpinned(2), gpus: "--", cpus: "4-7 12-15",
	},
	"a lost GPU is passed over": {
		node:  edited(twoSockets(0, 0), func(n *Node) { n.GPUs[0].Mode = gpu.Lost }),
		ranks: unpinned(2), gpus: "11", cpus: "0-3 4-7", warns: "has lost GPU 0",
	},
	"several GPUs are of one socket": {
		node: twoSockets(0, 1, 0, 1), env: "RYK_GPUS_PER_RANK=2", ranks: unpinned(2), gpus: "0+21+3", cpus: "0-7 8-15",
	},
	"the scheduler states the number": {
		node: twoSockets(0, 0, 1, 1), env: "SLURM_TRES_PER_TASK=cpu=4,gres/gpu:a100=2",
		ranks: pinned("8", "0"), gpus: "2+30+1", cpus: "8 0",
	},
	"srun states it only as a binding": {
		node: twoSockets(0, 0, 1, 1), env: "SLURMD_TRES_BIND=gpu:per_task:2",
		ranks: masked("0,1", "2,3"), gpus: "0+12+3", cpus: "0-7 8-15",
	},
	"a mask's other GPUs are not hidden in silence": {
		node: twoSockets(0, 0, 1, 1), ranks: masked("0,1", "2,3"), gpus: "02", cpus: "0-7 8-15",
		warns: "set RYK_GPUS_PER_RANK to 2",
	},
	"threads get room before nearness": {
		node: twoSockets(1), env: "OMP_NUM_THREADS=8", ranks: unpinned(2), gpus: "00", cpus: "8-15 0-7",
	},
	"a launcher that pins too narrowly": {
		node: twoSockets(0), env: "OMP_NUM_THREADS=4,2", ranks: pinned("0"), gpus: "0", cpus: "0", warns: "srun -c",
	},
}

func TestPlacements(t *testing.T) {
	for name, c := range examples {
		plan, err := Place(&Job{Nodes: []Node{c.node}, Env: env(c.env), Ranks: c.ranks})
		require.NoError(t, err, name)
		gpus, shares := summary(plan)
		assert.Equal(t, c.gpus, gpus, name)
		assert.Equal(t, c.cpus, shares, name)
		assert.Equal(t, c.warns != "", plan.Warnings != nil, "%s: %v", name, plan.Warnings)
		assert.Contains(t, strings.Join(plan.Warnings, " "), c.warns, name)
	}
}

func TestHostsReuseCPUSharesOnlyIfAlike(t *testing.T) {
	job := &Job{Nodes: []Node{twoSockets(0), twoSockets(0), twoSockets(1), twoSockets(1)}}
	job.Nodes[3].AllowedCPUs = cpus("12-15")
	for i := range job.Nodes {
		job.Nodes[i].BootID = strconv.Itoa(i)
		job.Ranks = append(job.Ranks, Rank{Node: i}, Rank{Node: i})
	}
	plan, err := Place(job)
	require.NoError(t, err)
	_, shares := summary(plan)
	assert.Equal(t, "0-3 4-7 0-3 4-7 8-11 12-15 12-13 14-15", shares)
}

func TestRefusalsGiveTheReason(t *testing.T) {
	prohibited := twoSockets(0)
	prohibited.GPUs[0].Mode = gpu.Prohibited
	mixed := twoSockets(0, 0)
	mixed.GPUs[1].Name = "H100"
	for _, c := range []struct {
		node       Node
		env, words string
	}{
		{node: prohibited, words: "prohibited"},
		{node: twoSockets(), env: "RYK_SURPLUS=error", words: "no NVIDIA GPU"},
		{node: twoSockets(0), env: "RYK_SELECT=cc>=7 CUDA_VISIBLE_DEVICES=", words: "outside CUDA_VISIBLE_DEVICES="},
		{node: twoSockets(0), env: "RYK_SURPLUS=error", words: "rank 1 on node has no GPU with RYK_SURPLUS=error"},
		{node: twoSockets(0), env: "RYK_MAP=0", words: "RYK_MAP ends at local rank 0"},
		{node: twoSockets(0, 0), env: "RYK_MAP=0,1 CUDA_VISIBLE_DEVICES=1", words: "is given 1 by RYK_MAP"},
		{node: twoSockets(0, 0), env: "RYK_MAP=GPU-e53,0", words: "is given GPU-e53 by RYK_MAP"},
		{node: mixed, env: "CUDA_VISIBLE_DEVICES=0", words: "ambiguous"},
		{node: twoSockets(0), env: "RYK_BIND=order", words: "cannot share a GPU under RYK_BIND=order"},
		{node: twoSockets(0, 0), env: "RYK_BIND=order RYK_MAP=none,0", words: "local rank 0 has none"},
		{node: twoSockets(0), env: "RYK_GPUS_PER_RANK=2", words: "cannot have 2 GPUs"},
	} {
		_, err := Place(&Job{Nodes: []Node{c.node}, Env: env(c.env), Ranks: unpinned(2)})
		require.ErrorContains(t, err, c.words)
		assert.NotEmpty(t, fault.From(err).Remedy, c.words)
	}
}

func TestContainersOnOneMachineShareItsGPUs(t *testing.T) {
	other := twoSockets(0, 0)
	other.Hostname = "other"
	plan, err := Place(&Job{Nodes: []Node{twoSockets(0, 0), other}, Ranks: []Rank{{Node: 0}, {Node: 1}}})
	require.NoError(t, err)
	gpus, _ := summary(plan)
	assert.Equal(t, "01", gpus)
	assert.Zero(t, plan.Ranks[1].LocalRank)
}

func TestBoundRankKeepsAGPUThatItHasSinceFilled(t *testing.T) {
	job := &Job{Nodes: []Node{twoSockets(0)}, Env: env("RYK_MEMORY=30G"), Ranks: unpinned(1)}
	first, err := Place(job)
	require.NoError(t, err)
	settings, _ := config.Parse(job.Env)
	job.Ranks[0].Env = first.Ranks[0].Assignment().Apply(job.Env, settings, "")
	node := job.Nodes[0]
	node.GPUs[0].Mode = gpu.Exclusive
	node.GPUs[0].HeldBy = 7
	node.GPUs[0].FreeMiB = new(uint64(100))
	plan, err := Place(job)
	require.NoError(t, err)
	assert.Equal(t, node.GPUs[0].UUID, plan.Ranks[0].UUID())
}

func TestEarlyRanksThatArrivePinnedFollowNUMAOrder(t *testing.T) {
	ranks := pinned("0-7", "8-15")
	for i := range ranks {
		ranks[i].Env = config.Env{"PALS_LOCAL_RANKID": strconv.Itoa(i)}
	}
	plan, err := PlaceEarly(&Job{Nodes: []Node{twoSockets(1, 0)}, Ranks: ranks})
	require.NoError(t, err)
	gpus, shares := summary(plan)
	assert.Equal(t, "10 0-7 8-15", gpus+" "+shares)
}

func TestBindingMendsInheritedNumbersAndCanBeUndone(t *testing.T) {
	before := env("CUDA_VISIBLE_DEVICES=1,0 OMP_DEFAULT_DEVICE=1 OMP_TARGET_OFFLOAD=mandatory RYK_MAP=1,none")
	plan, err := Place(&Job{Nodes: []Node{twoSockets(0, 0)}, Env: before, Ranks: unpinned(2)})
	require.NoError(t, err)
	settings, _ := config.Parse(before)
	for rank, offload := range []string{"mandatory", "disabled"} {
		after := plan.Ranks[rank].Assignment().Apply(before, settings, "job")
		assert.Equal(t, "0", after["OMP_DEFAULT_DEVICE"])
		assert.Equal(t, offload, after["OMP_TARGET_OFFLOAD"])
		undone, keep := Unbound(after, settings)
		assert.Equal(t, before, undone)
		assert.Equal(t, "job", keep.Job)
		assert.Nil(t, Bound(after.With(env("CUDA_VISIBLE_DEVICES=1"))), "a script has changed the mask since")
	}
}

func TestMaskOfAnotherVendorIsLeftAlone(t *testing.T) {
	plan, err := Place(&Job{Nodes: []Node{twoSockets()}, Env: env("CUDA_VISIBLE_DEVICES=0,1"), Ranks: unpinned(1)})
	require.NoError(t, err)
	assert.Equal(t, env("RYK_GPU=none RYK_GPUS="), plan.Ranks[0].Variables())
}

func TestNetworkCardYieldsToTheUser(t *testing.T) {
	node := twoSockets(1)
	node.NICs = []NIC{{Name: "mlx5_0", NUMA: new(0)}, {Name: "mlx5_1", NUMA: new(8)}}
	plan, err := Place(&Job{Nodes: []Node{node}, Env: env("RYK_NIC=near UCX_NET_DEVICES=all"), Ranks: unpinned(1)})
	require.NoError(t, err)
	assert.Equal(t, env("NCCL_IB_HCA==mlx5_1 FI_VERBS_DEVICE_NAME=mlx5_1"),
		only(plan.Ranks[0].Variables(), nicVariables))
}

func TestEveryLauncher(t *testing.T) {
	const staleSlurm = " SLURM_LOCALID=0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 LOCAL_RANK=9"
	family := func(prefix string) string {
		return fmt.Sprintf("%sLOCAL_RANK=1 %[1]sLOCAL_SIZE=2 %[1]sRANK=3 %[1]sSIZE=4", prefix)
	}
	const torch = "LOCAL_RANK=1 LOCAL_WORLD_SIZE=2 RANK=3 WORLD_SIZE=4 TORCHELASTIC_RUN_ID=x"
	const step = "SLURM_STEP_NUM_TASKS=7 SLURM_STEP_TASKS_PER_NODE=2(x3),1"
	for variables, wanted := range map[string]string{
		family("RYK_") + " MPI_LOCALRANKID=0":                       "rankyoke run 1/2 3/4",
		torch + " OMPI_COMM_WORLD_LOCAL_RANK=0":                     "torchrun 1/2 3/4",
		family("OMPI_COMM_WORLD_"):                                  "Open MPI 1/2 3/4",
		family("MV2_COMM_WORLD_"):                                   "MVAPICH 1/2 3/4",
		"MVP_COMM_WORLD_LOCAL_RANK=1":                               "MVAPICH 1/0 -1/0",
		"MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2 PMI_RANK=3 PMI_SIZE=4": "Hydra 1/2 3/4",
		family("JSM_NAMESPACE_"):                                    "jsrun 1/2 3/4",
		"PALS_LOCAL_RANKID=1 PMI_LOCAL_SIZE=2 PALS_RANKID=3":        "Cray PALS 1/2 3/0",
		"PMI_LOCAL_RANK=1 PMI_LOCAL_SIZE=2":                         "Cray PALS 1/2 -1/0",
		"FLUX_TASK_LOCAL_ID=1 FLUX_TASK_RANK=3 FLUX_JOB_SIZE=4":     "Flux 1/0 3/4",
		"SLURM_LOCALID=1 SLURM_PROCID=5 SLURM_NODEID=2 " + step:     "Slurm 1/2 5/7",
		"SLURM_LOCALID=0 SLURM_PROCID=6 SLURM_NODEID=3 " + step:     "Slurm 0/1 6/7",
	} {
		l, err := Launched(config.EnvOf(strings.Fields(variables + staleSlurm)))
		require.NoError(t, err)
		assert.Equal(t, wanted, fmt.Sprintf("%s %d/%d %d/%d", l.Launcher, l.LocalRank, l.LocalSize, l.Rank, l.Size))
	}
	_, err := Launched(config.Env{"MPI_LOCALRANKID": "one"})
	assert.ErrorContains(t, err, `MPI_LOCALRANKID is "one"`)
}

func TestLargePlansArePrintedInOrder(t *testing.T) {
	const ranks = 5000
	plan, err := Place(&Job{Nodes: []Node{twoSockets(0, 1)}, Ranks: make([]Rank, ranks)})
	require.NoError(t, err)
	var text bytes.Buffer
	require.NoError(t, plan.WriteJSON(&text, nil))
	var printed struct{ Ranks []rankJSON }
	require.NoError(t, json.Unmarshal(text.Bytes(), &printed))
	require.Len(t, printed.Ranks, ranks)
	for rank, line := range printed.Ranks {
		require.Equal(t, rank, line.Rank)
	}
}

func BenchmarkPlace100000Ranks(b *testing.B) {
	for _, settings := range []string{"", "RYK_GPUS_PER_RANK=2", "RYK_BIND=order RYK_SURPLUS=host"} {
		job := &Job{Env: env(settings)}
		cores := slices.Collect(slices.Chunk(cpus("0-15"), 2))
		for rank := range 100_000 {
			if rank%8 == 0 {
				node := twoSockets(0, 0, 1, 1)
				node.BootID = strconv.Itoa(rank)
				job.Nodes = append(job.Nodes, node)
			}
			job.Ranks = append(job.Ranks, Rank{Node: rank / 8, Env: hydra(rank%8, 8), CPUs: cores[rank%8]})
		}
		for name, place := range map[string]func(*Job) (*Plan, error){"gather": Place, "early": PlaceEarly} {
			b.Run(name+" "+settings, func(b *testing.B) {
				for b.Loop() {
					_, err := place(job)
					require.NoError(b, err)
				}
			})
		}
	}
}
