package bind

import (
	"rankyoke/core/base/cpuset"
	"rankyoke/core/gpu"
)

// Plan is where every rank runs.
type Plan struct {
	Ranks []Placement
	// Rejected are the units that no rank could have, and Idle those that none needed.
	Rejected, Idle []Unused
	Warnings       []string
	// Clashes are warnings about ranks that were already bound.
	Clashes []string
	// Supposed is where a rank that placed itself alone takes all the ranks of its node to be, if it knows how many.
	Supposed []Placement
}

// Placement is where one rank runs, and why.
type Placement struct {
	Node      *Node
	LocalRank int
	LocalSize int // 0 if unknown
	// Units are the rank's own. It has none on the host.
	Units []*gpu.Unit
	// Shown are the units that it is to see: its own, or under RYK_BIND=order those of every rank of its node.
	Shown []*gpu.Unit
	NIC   *NIC
	CPUs  cpuset.Set
	// Pin says that CPUs is a share that the rank is yet to be given. Claim is the part that other jobs should avoid.
	Pin    bool
	Claim  cpuset.Set
	Reason string

	group *group
}

// Unused is a unit that no rank got.
type Unused struct {
	Node *Node
	Unit *gpu.Unit
	// Number is the unit's in the runtime, before binding; -1 if it is hidden, or only the driver knows.
	Number int
	Reason string
}

// UUID is that of the rank's first unit, or empty on the host.
func (p *Placement) UUID() string {
	if len(p.Units) == 0 {
		return ""
	}
	return p.Units[0].UUID
}

// Kept tells whether the rank was already bound, and stays as it is.
func (p *Placement) Kept() bool { return p.group.keep != nil }

// HidesGPUs tells whether the rank's program could be surprised by binding: its local rank is not one of its devices,
// or it could have seen more of them.
func (p *Placement) HidesGPUs() bool {
	seen := len(p.group.view.Units)
	return seen > 0 && !p.group.Order && (len(p.Shown) < seen || p.LocalRank >= len(p.Shown))
}

// numa is the NUMA node of the rank's first unit, or -1.
func (p *Placement) numa() int {
	if len(p.Units) == 0 {
		return -1
	}
	return p.Units[0].NUMA
}
