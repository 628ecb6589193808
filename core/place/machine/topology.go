package machine

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"rankyoke/core/base/cpuset"
	"rankyoke/core/place/bind"
)

// addTopology reads NUMA nodes, cores and each GPU's node from sysfs. What a kernel or container hides stays unknown.
func addTopology(files fs.FS, node *bind.Node) {
	node.NUMA = map[int]cpuset.Set{}
	lists, _ := fs.Glob(files, "sys/devices/system/node/node[0-9]*/cpulist")
	for _, list := range lists {
		id, err := strconv.Atoi(strings.TrimPrefix(path.Base(path.Dir(list)), "node"))
		if cpus := readCPUs(files, list); err == nil && len(cpus) > 0 {
			node.NUMA[id] = cpus
		}
	}
	if len(node.NUMA) == 0 {
		node.NUMA[0] = cpuset.Union(readCPUs(files, "sys/devices/system/cpu/online"), node.AllowedCPUs)
	}

	listed := map[int]bool{}
	for _, cpu := range node.AllowedCPUs {
		if listed[cpu] {
			continue
		}
		threads := readCPUs(files, fmt.Sprintf("sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu))
		for _, thread := range threads {
			listed[thread] = true
		}
		if len(threads) > 1 {
			node.Cores = append(node.Cores, threads)
		}
	}

	for i := range node.GPUs {
		gpu := &node.GPUs[i]
		id, err := strconv.Atoi(readLine(files, "sys/bus/pci/devices/"+gpu.PCI+"/numa_node"))
		if err == nil && node.NUMA[id] != nil {
			gpu.NUMA = &id
		}
	}
}

func readCPUs(files fs.FS, path string) cpuset.Set {
	cpus, _ := cpuset.Parse(readLine(files, path))
	return cpus
}
