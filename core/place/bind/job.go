// Package bind places ranks on GPUs and CPUs. It is pure: facts about a job go in, and a plan or a refusal comes out.
// The library, the launcher, the wrapper and the dry run all call it. docs/binding.md states the rules.
package bind

import (
	"maps"
	"slices"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
)

// FormatVersion is the version of the job description that this release writes. A file without one is version 1.
const FormatVersion = 1

// Job describes machines and the ranks on them. Its JSON form is what rankyoke plan reads.
type Job struct {
	Version int        `json:"version,omitempty"`
	Nodes   []Node     `json:"nodes"`
	Env     config.Env `json:"env,omitempty"`
	Ranks   []Rank     `json:"ranks"`
	// Names gives the ranks' numbers for messages, if they are only a part of a job.
	Names []int `json:"-"`
}

// Node is a machine as some ranks see it. Two with the same host name and boot id are views of one host.
type Node struct {
	Hostname string             `json:"hostname"`
	BootID   string             `json:"boot_id"`
	NUMA     map[int]cpuset.Set `json:"numa"`
	// Cores groups the CPUs that are threads of one core. A CPU that is not listed is a core by itself.
	Cores       []cpuset.Set `json:"cores,omitempty"`
	AllowedCPUs cpuset.Set   `json:"allowed_cpus,omitempty"`
	MPS         bool         `json:"mps,omitempty"`
	GPUs        []GPU        `json:"gpus"`
}

// Mode is a GPU's compute mode. Empty means default.
type Mode string

// The compute modes.
const (
	Default    Mode = "default"
	Exclusive  Mode = "exclusive"
	Prohibited Mode = "prohibited"
)

// GPU is one card.
type GPU struct {
	UUID      string  `json:"uuid"`
	Name      string  `json:"name"`
	PCI       string  `json:"pci"`
	NUMA      *int    `json:"numa"` // nil or negative if unknown
	MemoryMiB uint64  `json:"memory_mib"`
	CC        string  `json:"cc"`
	FreeMiB   *uint64 `json:"free_mib,omitempty"`
	Mode      Mode    `json:"mode,omitempty"`
	HeldBy    int     `json:"held_by,omitempty"`
	// CUDAOrdinal is the card's number when CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER are unset.
	CUDAOrdinal *int `json:"cuda_ordinal,omitempty"`
	// SMIIndex is its number in nvidia-smi. The default is its place in PCI order.
	SMIIndex *int `json:"smi_index,omitempty"`
	// MIG is not nil if the card is in MIG mode.
	MIG []Instance `json:"mig,omitzero"`
}

// Instance is a MIG instance.
type Instance struct {
	UUID      string  `json:"uuid"`
	MemoryMiB uint64  `json:"memory_mib"`
	FreeMiB   *uint64 `json:"free_mib,omitempty"`
}

// Rank is one process.
type Rank struct {
	Node int        `json:"node"`
	Env  config.Env `json:"env,omitempty"`
	// CPUs is set if the rank arrives pinned.
	CPUs cpuset.Set `json:"cpus,omitempty"`
}

// Plan is where every rank runs.
type Plan struct {
	Ranks    []Placement
	Rejected []Rejection
	Warnings []string
	// Clashes are warnings about ranks that were already bound.
	Clashes []string
}

// Placement is where one rank runs, and why.
type Placement struct {
	Node      *Node
	LocalRank int
	LocalSize int   // 0 if unknown
	Unit      *Unit // nil on the host
	// CUDA is the unit's number in a process with the rank's mask, before binding; -1 if only the driver knows.
	CUDA int
	CPUs cpuset.Set
	// Pin says that CPUs is a share that the rank is yet to be given.
	Pin    bool
	Reason string
}

// Rejection is a unit that some ranks could not have.
type Rejection struct {
	Node   *Node
	Unit   *Unit
	CUDA   int
	Reason string
}

func (n *Node) sameCPUs(other *Node) bool {
	return slices.Equal(n.AllowedCPUs, other.AllowedCPUs) && maps.EqualFunc(n.NUMA, other.NUMA, slices.Equal) &&
		slices.EqualFunc(n.Cores, other.Cores, slices.Equal)
}

// cpus is what the node's ranks may use.
func (n *Node) cpus() cpuset.Set {
	if len(n.AllowedCPUs) > 0 {
		return n.AllowedCPUs
	}
	var all []cpuset.Set
	for _, set := range n.NUMA {
		all = append(all, set)
	}
	return cpuset.Union(all...)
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
