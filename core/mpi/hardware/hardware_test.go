package hardware

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/cpuset"
)

// twoSockets has 4 cores in each of 2 packages, and 2 cores in each NUMA node. CPUs n and n+8 are one core's threads.
func twoSockets() fstest.MapFS {
	root := fstest.MapFS{}
	write := func(name, text string) { root["sys/devices/system/"+name] = &fstest.MapFile{Data: []byte(text + "\n")} }
	cpusOf := func(core, cores int) string {
		first := core / cores * cores
		last := first + cores - 1
		return fmt.Sprintf("%d-%d,%d-%d", first, last, first+8, last+8)
	}
	for cpu := range 16 {
		core := cpu % 8
		folder := fmt.Sprintf("cpu/cpu%d/", cpu)
		write(folder+"topology/core_siblings_list", cpusOf(core, 4))
		write(folder+"topology/thread_siblings_list", cpusOf(core, 1))
		write(fmt.Sprintf("node/node%d/cpulist", core/2), cpusOf(core, 2))
		for index, cache := range []struct{ level, kind, cpus string }{
			{level: "1", kind: "Instruction", cpus: cpusOf(core, 2)},
			{level: "1", kind: "Data", cpus: cpusOf(core, 1)},
			{level: "3", kind: "Unified", cpus: cpusOf(core, 4)},
		} {
			prefix := fmt.Sprintf("%scache/index%d/", folder, index)
			write(prefix+"level", cache.level)
			write(prefix+"type", cache.kind)
			write(prefix+"shared_cpu_list", cache.cpus)
		}
	}
	return root
}

func TestAPlaceNamesEachResourceThatHoldsAllTheCPUs(t *testing.T) {
	assert.Equal(t,
		Place{Package: 4, NUMANode: 6, L3Cache: 4, L2Cache: Several, L1Cache: 7, Core: 7, Thread: Several},
		Locate(twoSockets(), cpuset.Set{7, 15}))
	assert.Equal(t,
		Place{
			Package: 0, NUMANode: Several, L3Cache: 0,
			L2Cache: Several, L1Cache: Several, Core: Several, Thread: Several,
		},
		Locate(twoSockets(), cpuset.Set{1, 2}))
}

func TestAMachineThatHidesSysfsHasOnlyThreads(t *testing.T) {
	place := Locate(fstest.MapFS{}, cpuset.Set{3})
	assert.EqualValues(t, Several, place[Core])
	assert.EqualValues(t, 3, place[Thread])
}

func TestAnUnguidedSplitTakesTheLargestResourceThatDivides(t *testing.T) {
	root := twoSockets()
	first := Locate(root, cpuset.Set{0})
	for other, wanted := range map[int]Resource{4: Package, 2: NUMANode, 1: L1Cache, 8: Thread} {
		resource, found := LargestThatDivides([]Place{first, Locate(root, cpuset.Set{other})})
		assert.True(t, found)
		assert.Equal(t, wanted, resource)
	}
	_, found := LargestThatDivides([]Place{first, first})
	assert.False(t, found)
}

func TestNamesAreReadAsPeopleTypeThem(t *testing.T) {
	for _, name := range []string{"hwloc://NUMANode", "NUMANode", " numa\r\n", "HWLOC://numanode"} {
		resource, known := Parse(name)
		assert.True(t, known, name)
		assert.Equal(t, NUMANode, resource, name)
	}
	_, known := Parse("hwloc://")
	assert.False(t, known)
}
