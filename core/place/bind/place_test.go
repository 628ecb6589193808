package bind

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
)

func cpus(list string) cpuset.Set {
	set, _ := cpuset.Parse(list)
	return set
}

// twoSockets has eight CPUs on each socket, and a GPU on each socket named.
func twoSockets(sockets ...int) Node {
	node := Node{Hostname: "node", BootID: "boot", NUMA: map[int]cpuset.Set{0: cpus("0-7"), 8: cpus("8-15")}}
	for i, socket := range sockets {
		node.GPUs = append(node.GPUs, GPU{
			UUID: fmt.Sprintf("GPU-e53%x0000-0000-4000-8000-00000000000a", i), Name: "A100", PCI: fmt.Sprintf("000%x:01:00.0", i),
			NUMA: new(8 * socket), MemoryMiB: 40960, CC: "8.0",
		})
	}
	return node
}

// summary is each rank's GPU number, or - on the host, and its CPUs.
func summary(plan *Plan) (gpus, shares string) {
	for _, at := range plan.Ranks {
		gpus, shares = gpus+number(or(at.Row(0).SMI, -1), "-"), shares+" "+at.CPUs.String()
	}
	return gpus, strings.TrimSpace(shares)
}

func pinned(lists ...string) (ranks []Rank) {
	for _, list := range lists {
		ranks = append(ranks, Rank{CPUs: cpus(list)})
	}
	return ranks
}

func masked(masks ...string) (ranks []Rank) {
	for _, mask := range masks {
		ranks = append(ranks, Rank{Env: config.Env{MaskVar: mask}})
	}
	return ranks
}

func TestPlacements(t *testing.T) {
	change := func(node Node, edit func(*Node)) Node { edit(&node); return node }
	exclusive := func(n *Node) { n.GPUs[0].Mode, n.GPUs[0].HeldBy = Exclusive, 7 }
	for name, c := range map[string]struct {
		node       Node
		env        config.Env
		ranks      []Rank
		gpus, cpus string
	}{
		"near cores":                   {twoSockets(1, 0), nil, make([]Rank, 4), "0101", "8-11 0-3 12-15 4-7"},
		"half the cores may idle":      {twoSockets(1), nil, make([]Rank, 2), "00", "8-11 12-15"},
		"no rank is left short":        {twoSockets(1), nil, make([]Rank, 9), "000000000", "8 9-10 11-12 13-14 15 0-1 2-3 4-5 6-7"},
		"host ranks get the far cores": {twoSockets(1), config.Env{"RYK_SURPLUS": "host"}, make([]Rank, 2), "0-", "8-15 0-7"},
		"without GPUs no core idles":   {twoSockets(), nil, make([]Rank, 1), "-", "0-15"},
		"pinning off":                  {twoSockets(0), config.Env{"RYK_PIN": "off"}, make([]Rank, 2), "00", "0-15 0-15"},
		"more ranks than CPUs":         {change(twoSockets(), func(n *Node) { n.AllowedCPUs = cpus("2-3") }), nil, make([]Rank, 3), "---", "2-3 2-3 2-3"},
		"threads stay with their core": {
			change(twoSockets(0), func(n *Node) { n.Cores = []cpuset.Set{{0, 4}, {1, 5}, {2, 6}, {3, 7}}; n.AllowedCPUs = cpus("0-7") }),
			nil, make([]Rank, 2), "00", "0-1,4-5 2-3,6-7",
		},
		"pinned ranks take near GPUs":  {twoSockets(0, 0, 1, 1), nil, pinned("8", "9"), "23", "8 9"},
		"the last round goes near":     {twoSockets(0, 0, 1, 1), nil, pinned("0", "1", "2", "8", "9", "10"), "010232", "0 1 2 8 9 10"},
		"nearness never idles a GPU":   {twoSockets(0, 1), nil, pinned("0", "1"), "01", "0 1"},
		"an earlier rank moves aside":  {twoSockets(0, 0), config.Env{"RYK_SURPLUS": "error"}, masked("0,1", "0"), "10", "0-3 4-7"},
		"a map counts within the mask": {twoSockets(0, 0, 0), config.Env{MaskVar: "2,0", "RYK_MAP": "1,none,gpu-E532"}, make([]Rank, 3), "0-2", "0-3 8-15 4-7"},
		"MPS shares an exclusive GPU":  {change(twoSockets(0), func(n *Node) { exclusive(n); n.MPS = true }), nil, make([]Rank, 2), "00", "0-3 4-7"},
		"memory sets the capacity": {
			change(twoSockets(0, 0), func(n *Node) { n.GPUs[0].FreeMiB = new(uint64(11000)) }),
			config.Env{"RYK_MEMORY": "10G"}, make([]Rank, 4), "0111", "0-1 2-3 4-5 6-7",
		},
	} {
		plan, err := Place(&Job{Nodes: []Node{c.node}, Env: c.env, Ranks: c.ranks})
		require.NoError(t, err, name)
		gpus, shares := summary(plan)
		assert.Equal(t, c.gpus, gpus, name)
		assert.Equal(t, c.cpus, shares, name)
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
	prohibited.GPUs[0].Mode = Prohibited
	mixed := twoSockets(0, 0)
	mixed.GPUs[1].Name = "H100"
	for _, c := range []struct {
		node  Node
		env   config.Env
		words string
	}{
		{prohibited, nil, "prohibited"},
		{twoSockets(), config.Env{"RYK_SURPLUS": "error"}, "no NVIDIA GPU"},
		{twoSockets(0), config.Env{"RYK_SELECT": "cc>=7", MaskVar: ""}, "outside CUDA_VISIBLE_DEVICES="},
		{twoSockets(0), config.Env{"RYK_SURPLUS": "error"}, "rank 1 on node has no GPU with RYK_SURPLUS=error"},
		{twoSockets(0), config.Env{"RYK_MAP": "0"}, "RYK_MAP ends at local rank 0"},
		{twoSockets(0, 0), config.Env{"RYK_MAP": "0,1", MaskVar: "1"}, "is given 1 by RYK_MAP"},
		{twoSockets(0, 0), config.Env{"RYK_MAP": "GPU-e53,0"}, "is given GPU-e53 by RYK_MAP"},
		{mixed, config.Env{MaskVar: "0"}, "ambiguous"},
	} {
		_, err := Place(&Job{Nodes: []Node{c.node}, Env: c.env, Ranks: make([]Rank, 2)})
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
	node, env := twoSockets(0), config.Env{"RYK_MEMORY": "30G"}
	node.GPUs[0].Mode, node.GPUs[0].HeldBy, node.GPUs[0].FreeMiB = Exclusive, 7, new(uint64(100))
	settings, _ := config.Parse(env)
	plan, err := Place(&Job{Nodes: []Node{node}, Env: env, Ranks: []Rank{{Env: Binding(env, settings, node.GPUs[0].UUID)}}})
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

// Each row was seen on a real driver, and bindings_test/gpu/run.sh checks it again.
func TestMaskIsReadAsTheDriverReadsIt(t *testing.T) {
	node := twoSockets(0)
	u := node.GPUs[0].UUID
	for seen, masks := range [][]string{
		{"1,0", "-1,0", ",0", "", "NoDevFiles", "all", strings.ToLower(u), u[4:], "0,0", u + "," + u, " " + u, "GPU-", u[:8] + " "},
		{"0", "+0", "-0", " 0", "0gpu", "0,", "0\r", "0,1", "0,-1", u, u[:8], strings.ToUpper(u), u + ",0", "0," + u, u + "\r", u + "x"},
	} {
		for _, mask := range masks {
			assert.Len(t, Visible(node.Units(), config.Env{MaskVar: mask}).Units, seen, "%q", mask)
		}
	}
}

func TestEveryLauncher(t *testing.T) {
	const staleSlurm = " SLURM_LOCALID=0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 LOCAL_RANK=9"
	for variables, wanted := range map[string]string{
		"RYK_LOCAL_RANK=1 RYK_LOCAL_SIZE=2 RYK_RANK=3 RYK_SIZE=4 MPI_LOCALRANKID=0":                               "rankyoke run 1/2 3/4",
		"LOCAL_RANK=1 LOCAL_WORLD_SIZE=2 RANK=3 WORLD_SIZE=4 TORCHELASTIC_RUN_ID=x OMPI_COMM_WORLD_LOCAL_RANK=0":  "torchrun 1/2 3/4",
		"OMPI_COMM_WORLD_LOCAL_RANK=1 OMPI_COMM_WORLD_LOCAL_SIZE=2 OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=4": "Open MPI 1/2 3/4",
		"MV2_COMM_WORLD_LOCAL_RANK=1 MV2_COMM_WORLD_LOCAL_SIZE=2 MV2_COMM_WORLD_RANK=3 MV2_COMM_WORLD_SIZE=4":     "MVAPICH 1/2 3/4",
		"MVP_COMM_WORLD_LOCAL_RANK=1":                                                                            "MVAPICH 1/0 -1/0",
		"MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2 PMI_RANK=3 PMI_SIZE=4":                                              "Hydra 1/2 3/4",
		"JSM_NAMESPACE_LOCAL_RANK=1 JSM_NAMESPACE_LOCAL_SIZE=2 JSM_NAMESPACE_RANK=3 JSM_NAMESPACE_SIZE=4":        "jsrun 1/2 3/4",
		"PALS_LOCAL_RANKID=1 PMI_LOCAL_SIZE=2 PALS_RANKID=3":                                                     "Cray PALS 1/2 3/0",
		"PMI_LOCAL_RANK=1 PMI_LOCAL_SIZE=2":                                                                      "Cray PALS 1/2 -1/0",
		"FLUX_TASK_LOCAL_ID=1 FLUX_TASK_RANK=3 FLUX_JOB_SIZE=4":                                                  "Flux 1/0 3/4",
		"SLURM_LOCALID=1 SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=7 SLURM_STEP_TASKS_PER_NODE=2(x3),1 SLURM_NODEID=2": "Slurm 1/2 5/7",
		"SLURM_LOCALID=0 SLURM_PROCID=6 SLURM_STEP_NUM_TASKS=7 SLURM_STEP_TASKS_PER_NODE=2(x3),1 SLURM_NODEID=3": "Slurm 0/1 6/7",
	} {
		l, err := Launched(config.EnvOf(strings.Fields(variables + staleSlurm)))
		require.NoError(t, err)
		assert.Equal(t, wanted, fmt.Sprintf("%s %d/%d %d/%d", l.Launcher, l.LocalRank, l.LocalSize, l.Rank, l.Size))
	}
	_, err := Launched(config.Env{"MPI_LOCALRANKID": "one"})
	assert.ErrorContains(t, err, `MPI_LOCALRANKID is "one"`)
}

func TestBadDescriptionsNameThePlace(t *testing.T) {
	good, err := json.MarshalIndent(Job{Nodes: []Node{twoSockets(0, 1)}, Ranks: make([]Rank, 1)}, "", " ")
	require.NoError(t, err)
	for _, c := range [][3]string{
		{`"memory_mib"`, `"memory_mb"`, `line 16, column 6: unknown field "memory_mb"`},
		{`40960`, `"40G"`, `line 16, column 24: "nodes.gpus.memory_mib" must be a whole number`},
		{`"8.0"`, `"8.0",`, "line 18, column 5: invalid character '}'"},
		{`"0-7"`, `"7-0"`, `line 7, column 10: "7-0" is not a list of CPUs`},
		{`"cc"`, `"mode": "shared", "cc"`, `nodes[0].gpus[0].mode is "shared"`},
		{`"A100"`, `" "`, "nodes[0].gpus[0].name is missing"},
		{`GPU-e531`, `GPU-e530`, "nodes[0].gpus[1].uuid"},
		{`0001:01:00.0`, `second`, `nodes[0].gpus[1].pci is "second"`},
		{`"node": 0`, `"node": 1`, "ranks[0].node is 1"},
		{`"nodes"`, `"version": 2, "fabric": 1, "nodes"`, "its version is 2"},
		{"\n}", "", "ends before"},
		{"\n}", "\n}{}", "more text"},
	} {
		_, err := ReadJob(bytes.NewReader(bytes.Replace(good, []byte(c[0]), []byte(c[1]), 1)))
		assert.ErrorContains(t, err, c[2])
	}
}

func BenchmarkPlace100000Ranks(b *testing.B) {
	job := &Job{}
	for rank := range 100_000 {
		if rank%8 == 0 {
			node := twoSockets(0, 0, 1, 1)
			node.BootID = strconv.Itoa(rank)
			job.Nodes = append(job.Nodes, node)
		}
		job.Ranks = append(job.Ranks, Rank{Node: rank / 8})
	}
	for b.Loop() {
		_, err := Place(job)
		require.NoError(b, err)
	}
}
