// Package bind places ranks on GPUs and CPUs. It is pure: facts about a job go in, and a plan or a refusal comes out.
// The library, the launcher, the wrapper and the dry run all call it. docs/binding.md states the rules.
//
//	job.go             the facts, and their JSON form
//	launcher.go        what a launcher's variables say about a rank
//	place.go           the steps of placing a job whose ranks are all known
//	group.go           which units a rank may have, and how many ranks a unit takes
//	deal.go            gives each rank its units, with even loads
//	near.go            deals again, so that pinned ranks get near units
//	fixed.go           ranks that have no choice: those already bound, and RYK_MAP
//	order.go, nic.go   RYK_BIND=order and RYK_NIC
//	cpus.go            shares out the CPUs
//	early.go           places a rank that knows only itself
//	pinning.go         works out from its CPUs where its launcher has put the others
//	plan.go            the result, which table.go shows and write.go prints as JSON
//	notes.go           warnings, and the units that stay unused
//	refusal.go         the wording of a refusal
//	bound.go           the variables that carry a binding
package bind

import (
	"maps"
	"slices"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/gpu"
)

// FormatVersion is the version of the job description that this release writes. A file without one is version 1.
// A field that may be left out needs no new version.
const FormatVersion = 1

// Job describes machines and the ranks on them. Its JSON form is what rankyoke plan reads.
type Job struct {
	Version int        `json:"version,omitempty"`
	Nodes   []Node     `json:"nodes"`
	Env     config.Env `json:"env,omitempty"`
	Ranks   []Rank     `json:"ranks"`
	// Names gives the ranks' numbers for messages, if they are only a part of a job.
	Names []int `json:"-"`
	// CoresPerRank, if it is not 0, is the exact size of each share of the CPUs.
	CoresPerRank int `json:"-"`
}

// Node is a machine as some ranks see it. Two with the same host name and boot id are views of one host.
type Node struct {
	Hostname string             `json:"hostname"`
	BootID   string             `json:"boot_id"`
	NUMA     map[int]cpuset.Set `json:"numa"`
	// Cores groups the CPUs that are threads of one core. A CPU that is not listed is a core by itself.
	Cores       []cpuset.Set `json:"cores,omitempty"`
	AllowedCPUs cpuset.Set   `json:"allowed_cpus,omitempty"`
	// BusyCPUs have been claimed by other jobs.
	BusyCPUs cpuset.Set `json:"busy_cpus,omitempty"`
	// Shared says that no scheduler keeps other jobs away, so a job should leave them the cores that it cannot use.
	Shared bool       `json:"shared,omitempty"`
	MPS    bool       `json:"mps,omitempty"`
	GPUs   []gpu.Card `json:"gpus"`
	NICs   []NIC      `json:"nics,omitempty"`
	// Siblings counts, by UUID, the other ranks of the job that have already bound themselves.
	Siblings map[string]int `json:"-"`
}

// NIC is a network card.
type NIC struct {
	Name string `json:"name"`
	PCI  string `json:"pci"`
	NUMA *int   `json:"numa"` // nil or negative if unknown
}

// Rank is one process.
type Rank struct {
	Node int        `json:"node"`
	Env  config.Env `json:"env,omitempty"`
	// CPUs is set if the rank arrives pinned.
	CPUs cpuset.Set `json:"cpus,omitempty"`
}

// Units lists the node's units, each vendor's in PCI order.
func (n *Node) Units() []*gpu.Unit { return gpu.Units(n.GPUs) }

func (n *Node) sameCPUs(other *Node) bool {
	return slices.Equal(n.AllowedCPUs, other.AllowedCPUs) &&
		maps.EqualFunc(n.NUMA, other.NUMA, slices.Equal) &&
		slices.EqualFunc(n.Cores, other.Cores, slices.Equal)
}

// layout is a node's CPUs. Nodes that are alike share one, and with it whatever has been worked out from it.
type layout struct {
	allowed cpuset.Set
	// numa lists the NUMA nodes that have allowed CPUs, in rising order, and cpus gives those CPUs.
	numa []int
	cpus map[int]cpuset.Set
	// lastShared is the latest division of these CPUs.
	lastShared sharing
	// deals are the answers of redeal.
	deals map[string][]hand
}

func newLayout(n *Node) *layout {
	l := &layout{allowed: n.AllowedCPUs, cpus: map[int]cpuset.Set{}, deals: map[string][]hand{}}
	if len(l.allowed) == 0 {
		l.allowed = cpuset.Union(slices.Collect(maps.Values(n.NUMA))...)
	}
	for _, id := range slices.Sorted(maps.Keys(n.NUMA)) {
		if cpus := n.NUMA[id].Within(l.allowed); len(cpus) > 0 {
			l.numa = append(l.numa, id)
			l.cpus[id] = cpus
		}
	}
	return l
}

// touched lists the NUMA nodes on which some CPUs lie.
func (l *layout) touched(cpus cpuset.Set) (numa []int) {
	for _, id := range l.numa {
		if cpus.Overlaps(l.cpus[id]) {
			numa = append(numa, id)
		}
	}
	return numa
}

func (job *Job) countGPUs() (count int) {
	for i := range job.Nodes {
		count += len(job.Nodes[i].GPUs)
	}
	return count
}

// Override gives every rank these variables, whatever the description says.
func (job *Job) Override(env config.Env) {
	job.Env = job.Env.With(env)
	for name := range env {
		for _, rank := range job.Ranks {
			delete(rank.Env, name)
		}
	}
}

// Misspelt warns of each RYK_ variable in the description that means nothing.
func (job *Job) Misspelt() []string {
	all := job.Env.With(nil)
	for _, rank := range job.Ranks {
		maps.Copy(all, rank.Env)
	}
	return config.Misspelt(all)
}
