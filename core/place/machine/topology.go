package machine

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/config"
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
		node.NUMA[0] = cpuset.Union(readCPUs(files, onlineCPUs), node.AllowedCPUs)
	}
	node.Cores = coresOf(files, node.AllowedCPUs)
	for i := range node.GPUs {
		card := &node.GPUs[i]
		if card.NUMA == nil && card.PCI != "" {
			card.NUMA = numaOf(files, "sys/bus/pci/devices/"+card.PCI, node)
		}
	}
}

const onlineCPUs = "sys/devices/system/cpu/online"

// coresOf lists the cores of some CPUs that have several hardware threads.
func coresOf(files fs.FS, cpus cpuset.Set) []cpuset.Set {
	var cores []cpuset.Set
	for _, threads := range groupsOf(files, cpus, "thread_siblings_list") {
		if len(threads) > 1 {
			cores = append(cores, threads)
		}
	}
	return cores
}

// Topology is some CPUs, and the parts of the machine in which they lie. Every CPU is in one of the cores.
type Topology struct {
	CPUs                 cpuset.Set
	Cores, NUMA, Sockets []cpuset.Set
}

// OwnTopology describes the CPUs that this process may use.
func OwnTopology() Topology { return topologyOf(root, Affinity()) }

func topologyOf(files fs.FS, cpus cpuset.Set) Topology {
	node := bind.Node{AllowedCPUs: cpus}
	addTopology(files, &node)
	t := Topology{CPUs: cpus, Cores: node.Cores, Sockets: groupsOf(files, cpus, "core_siblings_list")}
	for _, cpu := range cpus.Without(cpuset.Union(node.Cores...)) {
		t.Cores = append(t.Cores, cpuset.Set{cpu})
	}
	slices.SortFunc(t.Cores, slices.Compare)
	for _, id := range slices.Sorted(maps.Keys(node.NUMA)) {
		t.NUMA = append(t.NUMA, node.NUMA[id])
	}
	return t
}

// groupsOf reads one of the lists in which each CPU names those that share some part of the machine with it.
func groupsOf(files fs.FS, cpus cpuset.Set, list string) []cpuset.Set {
	var groups []cpuset.Set
	listed := map[int]bool{}
	for _, cpu := range cpus {
		if listed[cpu] {
			continue
		}
		group := readCPUs(files, fmt.Sprintf("sys/devices/system/cpu/cpu%d/topology/%s", cpu, list))
		for _, member := range group {
			listed[member] = true
		}
		if len(group) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// numaOf gives a device's NUMA node, if that has CPUs.
func numaOf(files fs.FS, device string, node *bind.Node) *int {
	id, err := strconv.Atoi(readLine(files, device+"/numa_node"))
	if err != nil || node.NUMA[id] == nil {
		return nil
	}
	return &id
}

// AddNICs adds the network cards to a node. Asking a card for its state takes a while, so it is done only on request.
func AddNICs(node *bind.Node) { node.NICs = nicsOf(root, node) }

// nicsOf lists the InfiniBand and RoCE cards whose first port is up, and the Slingshot cards.
func nicsOf(files fs.FS, node *bind.Node) []bind.NIC {
	var nics []bind.NIC
	for _, class := range []string{"infiniband", "cxi"} {
		folders, _ := fs.Glob(files, "sys/class/"+class+"/*")
		for _, folder := range folders {
			if class == "infiniband" && !strings.HasSuffix(readLine(files, folder+"/ports/1/state"), " ACTIVE") {
				continue
			}
			device := config.EnvOf(strings.Fields(readLine(files, folder+"/device/uevent")))
			nics = append(nics, bind.NIC{
				Name: path.Base(folder),
				PCI:  device["PCI_SLOT_NAME"],
				NUMA: numaOf(files, folder+"/device", node),
			})
		}
	}
	return nics
}

func readCPUs(files fs.FS, path string) cpuset.Set {
	cpus, _ := cpuset.Parse(readLine(files, path))
	return cpus
}
