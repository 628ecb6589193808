package machine

import (
	"math"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/gpu"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/diagnose"
)

func tree(files map[string]string) fstest.MapFS {
	made := fstest.MapFS{}
	for path, content := range files {
		made[path] = &fstest.MapFile{Data: []byte(content + "\n")}
	}
	return made
}

// recorded reads what testdata/record.sh prints.
func recorded(t *testing.T, name string) fstest.MapFS {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	files := map[string]string{}
	for line := range strings.Lines(string(text)) {
		path, content, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = content
	}
	return tree(files)
}

func TestSocketsWithGapsThreadsAndMemoryOnlyNodes(t *testing.T) {
	node := bind.Node{AllowedCPUs: cpuset.Set{0, 1, 2, 4}}
	node.GPUs = []gpu.Card{{PCI: "0004:04:00.0"}, {PCI: "0035:04:00.0"}, {PCI: "0035:05:00.0"}}
	addTopology(recorded(t, "two-sockets-made-up.txt"), &node)
	assert.Equal(t, map[int]cpuset.Set{0: {0, 1, 4, 5}, 8: {2, 3, 6, 7}}, node.NUMA)
	assert.Equal(t, []cpuset.Set{{0, 4}, {1, 5}, {2, 6}}, node.Cores)
	assert.Equal(t, []*int{new(0), new(8), nil}, []*int{node.GPUs[0].NUMA, node.GPUs[1].NUMA, node.GPUs[2].NUMA})
}

func TestRecordedVirtualMachines(t *testing.T) {
	for name, wanted := range map[string]struct {
		cpus  string
		cards int
	}{"two-cpu-vm.txt": {"0-1", 0}, "h100-vm.txt": {"0-15", 1}} {
		node := bind.Node{AllowedCPUs: cpuset.Set{0, 1}}
		addTopology(recorded(t, name), &node)
		assert.Equal(t, wanted.cpus, node.NUMA[0].String())
		assert.Empty(t, node.Cores)
		assert.Equal(t, wanted.cards, countCards(recorded(t, name)))
	}
}

func TestHiddenSysfsLeavesOneNode(t *testing.T) {
	node := bind.Node{AllowedCPUs: cpuset.Set{2, 3}}
	addTopology(tree(nil), &node)
	assert.Equal(t, map[int]cpuset.Set{0: {2, 3}}, node.NUMA)
}

func TestQuota(t *testing.T) {
	assert.Equal(t, math.MaxInt, quota(tree(map[string]string{
		"proc/self/cgroup":      "0::/",
		"sys/fs/cgroup/cpu.max": "max 100000",
	})))
	assert.Equal(t, 2, quota(tree(map[string]string{
		"proc/self/cgroup":               "0::/job/step",
		"sys/fs/cgroup/job/cpu.max":      "250000 100000",
		"sys/fs/cgroup/job/step/cpu.max": "max 100000",
	})))
	assert.Equal(t, 4, quota(tree(map[string]string{
		"proc/self/cgroup":                            "5:cpuset:/\n4:cpu,cpuacct:/docker/a",
		"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "400000",
		"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
	})))
}

func TestSiblingsShareALauncher(t *testing.T) {
	files := map[string]string{}
	for pid, p := range map[string][2]string{
		"10": {"1", ""}, "11": {"10", "0"}, "12": {"11", "0"}, "13": {"10", "1"}, "14": {"10", ""},
		"20": {"1", ""}, "21": {"20", "1"},
	} {
		files["proc/"+pid+"/status"] = "Name:\tapp\nPPid:\t" + p[0] + "\nVmSize:\t100 kB"
		files["proc/"+pid+"/environ"] = "A=b\x00MPI_LOCALRANKID=" + p[1]
	}
	// These are ending, and so have neither memory nor an environment.
	for pid, parent := range map[string]string{"15": "10", "16": "11", "22": "20"} {
		files["proc/"+pid+"/status"] = "Name:\tapp\nPPid:\t" + parent + "\nThreads:\t1"
	}
	ours := siblings(tree(files), config.Env{"MPI_LOCALRANKID": "1"}, 13)
	for pid, wanted := range map[int]bool{
		13: true, 11: true, 12: true, 14: false, 21: false, 99: false, 15: true, 16: true, 22: false,
	} {
		assert.Equal(t, wanted, ours(pid), pid)
	}
}

func TestNetworkCardsThatAreUp(t *testing.T) {
	files := tree(map[string]string{
		"sys/class/infiniband/mlx5_0/ports/1/state":    "1: DOWN",
		"sys/class/infiniband/mlx5_1/ports/1/state":    "4: ACTIVE",
		"sys/class/infiniband/mlx5_1/device/uevent":    "DRIVER=mlx5_core\nPCI_SLOT_NAME=0000:a1:00.0",
		"sys/class/infiniband/mlx5_1/device/numa_node": "1",
		"sys/class/cxi/cxi0/device/numa_node":          "-1",
	})
	node := bind.Node{NUMA: map[int]cpuset.Set{0: {0}, 1: {1}}}
	assert.Equal(t, []bind.NIC{{Name: "mlx5_1", PCI: "0000:a1:00.0", NUMA: new(1)}, {Name: "cxi0"}},
		nicsOf(files, &node))
}

func TestEveryCPUIsInOneCoreOfATopology(t *testing.T) {
	files := recorded(t, "two-sockets-made-up.txt")
	topology := topologyOf(files, cpuset.Set{0, 2, 4, 7})
	assert.Equal(t, []cpuset.Set{{0, 4}, {2, 6}, {7}}, topology.Cores)
	assert.Equal(t, []cpuset.Set{{0, 1, 4, 5}, {2, 3, 6, 7}}, topology.NUMA)
}

func TestCallsThatChooseADevice(t *testing.T) {
	for symbol, wanted := range map[string]string{
		"cudaSetDevice": "cudaSetDevice", "acc_set_device_num_h_": "acc_set_device_num",
		"cuCtxCreate_v2":          "cuCtxCreate",
		"omp_set_default_device_": "omp_set_default_device", "cudaSetDeviceFlags": "", "cuDeviceGetName": "",
	} {
		chooser, counts := DeviceCalls(diagnose.Object{Imports: []string{"printf", symbol}})
		assert.Equal(t, wanted, chooser)
		assert.False(t, counts)
	}
}
