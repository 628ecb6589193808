// Package hardware tells which parts of a machine a process is confined to, for the calls that split by hardware.
// It reads sysfs, and names the parts as hwloc does, because those are the names that programs pass.
package hardware

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"rankyoke/core/base/cpuset"
)

// Resource is a kind of part of a machine.
type Resource int

// The resources, from the largest to the smallest.
const (
	Machine Resource = iota
	Package
	NUMANode
	L3Cache
	L2Cache
	L1Cache
	Core
	Thread
	resources
)

// names has each resource's own name first, and then the others that MPIs take for it.
var names = [resources][]string{
	Machine:  {"Machine", "mpi_shared_memory", "node"},
	Package:  {"Package", "socket"},
	NUMANode: {"NUMANode", "numa"},
	L3Cache:  {"L3Cache"},
	L2Cache:  {"L2Cache"},
	L1Cache:  {"L1Cache"},
	Core:     {"Core"},
	Thread:   {"PU", "hwthread"},
}

const scheme = "hwloc://"

// String is the resource's name in a hint.
func (r Resource) String() string { return scheme + names[r][0] }

// Parse reads a name in any case, with or without its scheme.
func Parse(name string) (resource Resource, known bool) {
	name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), scheme)
	for resource, spellings := range names {
		if slices.ContainsFunc(spellings, func(s string) bool { return strings.EqualFold(s, name) }) {
			return Resource(resource), true
		}
	}
	return Machine, false
}

// Place gives, for each resource, the one that holds all of a process's CPUs. Each is known by its lowest CPU.
type Place [resources]int32

// Several stands for a resource of which a process may use more than one, or which the machine does not describe.
const Several = -1

// Locate finds the place of some CPUs, in the root of a machine's file system.
func Locate(root fs.FS, allowed cpuset.Set) Place {
	var place Place
	for resource := Package; resource < resources; resource++ {
		place[resource] = Several
		if len(allowed) == 0 {
			continue
		}
		sharers := cpusSharing(root, resource, allowed[0])
		if len(allowed.Without(sharers)) == 0 {
			place[resource] = int32(sharers[0])
		}
	}
	return place
}

// cpusSharing lists the CPUs of the resource that holds one CPU. It is empty if sysfs does not say.
func cpusSharing(root fs.FS, resource Resource, cpu int) cpuset.Set {
	folder := fmt.Sprintf("sys/devices/system/cpu/cpu%d", cpu)
	switch resource {
	case Package:
		return readCPUs(root, folder+"/topology/core_siblings_list")
	case NUMANode:
		return numaNodeOf(root, cpu)
	case L3Cache:
		return cacheOf(root, folder, "3")
	case L2Cache:
		return cacheOf(root, folder, "2")
	case L1Cache:
		return cacheOf(root, folder, "1")
	case Core:
		return readCPUs(root, folder+"/topology/thread_siblings_list")
	}
	return cpuset.Set{cpu}
}

func numaNodeOf(root fs.FS, cpu int) cpuset.Set {
	lists, _ := fs.Glob(root, "sys/devices/system/node/node*/cpulist")
	for _, list := range lists {
		if cpus := readCPUs(root, list); cpus.Has(cpu) {
			return cpus
		}
	}
	return nil
}

func cacheOf(root fs.FS, cpuFolder, level string) cpuset.Set {
	caches, _ := fs.Glob(root, cpuFolder+"/cache/index*")
	for _, cache := range caches {
		if read(root, path.Join(cache, "level")) == level && read(root, path.Join(cache, "type")) != "Instruction" {
			return readCPUs(root, path.Join(cache, "shared_cpu_list"))
		}
	}
	return nil
}

// read gives nothing for a file that cannot be read, as in a container that hides it.
func read(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(text))
}

func readCPUs(root fs.FS, name string) cpuset.Set {
	cpus, _ := cpuset.Parse(read(root, name))
	return cpus
}

// AllowedCPUs are those on which the process's main thread may run.
func AllowedCPUs(root fs.FS) cpuset.Set {
	for line := range strings.Lines(read(root, "proc/self/status")) {
		if list, found := strings.CutPrefix(line, "Cpus_allowed_list:"); found {
			cpus, _ := cpuset.Parse(list)
			return cpus
		}
	}
	return nil
}

// LargestThatDivides finds the largest resource of which the processes of one machine do not all share one.
func LargestThatDivides(places []Place) (resource Resource, found bool) {
	for resource := range resources {
		if slices.ContainsFunc(places, func(p Place) bool { return p[resource] != places[0][resource] }) {
			return resource, true
		}
	}
	return Machine, false
}
