package mpiexec

import (
	"cmp"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

// level is a size of the parts into which a machine's CPUs can be divided.
type level string

const (
	unstated level = ""
	thread   level = "hwthread"
	core     level = "core"
	numa     level = "numa"
	socket   level = "socket"
	node     level = "node"
	// nothing is a level only for binding.
	nothing level = "none"
)

// Mapping is what a command line says about CPUs. The zero value says nothing, and leaves all to the planner.
type Mapping struct {
	// Ranks go to the parts of mapBy in turn or, if perPart is not 0, fill one after another.
	mapBy   level
	perPart int
	// width is the number of cores for each rank, or 0.
	width  int
	bindTo level
	// only limits the job to some cores, by their places among those that it may use.
	only cpuset.Set
	// With threadsAsCores, each hardware thread counts as a core. With overload, ranks may share cores.
	threadsAsCores, overload bool

	topology machine.Topology
}

func (m *Mapping) isStated() bool {
	return m.mapBy != unstated || m.width > 0 || m.bindTo != unstated || m.only != nil
}

// fit keeps the part of the machine that the job may use.
func (m *Mapping) fit(topology machine.Topology) error {
	m.topology = topology
	m.threadsAsCores = m.threadsAsCores || m.mapBy == thread
	if m.only == nil {
		return nil
	}
	cores := m.cores()
	var kept []cpuset.Set
	for _, place := range m.only {
		if place >= len(cores) {
			return fault.New(abi.ErrArg, "the list of CPUs has core %d, and this job has %s", place,
				fault.Count(len(cores), "core")).Fix("count them from 0, as Open MPI does")
		}
		kept = append(kept, cores[place])
	}
	m.topology.CPUs = cpuset.Union(kept...)
	return nil
}

func (m *Mapping) cores() []cpuset.Set {
	if m.threadsAsCores {
		return m.parts(thread)
	}
	return m.parts(core)
}

// parts divides the job's CPUs. A level that the kernel does not describe has one part.
func (m *Mapping) parts(of level) (parts []cpuset.Set) {
	t := m.topology
	var all []cpuset.Set
	switch of {
	case thread:
		all = slices.Collect(slices.Chunk(slices.Concat(t.Cores...), 1))
	case core:
		all = t.Cores
	case numa:
		all = t.NUMA
	case socket:
		all = t.Sockets
	}
	for _, part := range all {
		if usable := part.Within(t.CPUs); len(usable) > 0 {
			parts = append(parts, usable)
		}
	}
	if parts == nil {
		return []cpuset.Set{t.CPUs}
	}
	return parts
}

// places is how many ranks the mapping asks for, or 0.
func (m *Mapping) places() int {
	switch {
	case m.perPart > 0:
		return m.perPart * len(m.parts(m.mapBy))
	case m.width > 0:
		return max(len(m.cores())/m.width, 1)
	}
	return len(m.only)
}

// Assign gives each rank its CPUs as Open MPI would. It gives nil if the flags leave the choice to the planner.
func (m *Mapping) Assign(ranks int) ([]cpuset.Set, error) {
	if m.perPart > 0 && ranks > m.places() {
		return nil, fault.New(abi.ErrArg, "the job has %s, and %d for each %s makes only %d",
			fault.Count(ranks, "rank"), m.perPart, m.mapBy, m.places()).Fix("lower -n, or leave it out")
	}
	switch {
	case m.bindTo == nothing && m.only != nil:
		return slices.Repeat([]cpuset.Set{m.topology.CPUs}, ranks), nil
	case m.bindTo == nothing, m.leavesChoice():
		return nil, nil
	}
	return m.assign(ranks)
}

func (m *Mapping) assign(ranks int) ([]cpuset.Set, error) {
	mapBy := cmp.Or(m.mapBy, node)
	if (mapBy == core || mapBy == thread) && m.perPart == 0 {
		// Cores are given out side by side, however many a rank takes.
		mapBy = node
	}
	parts := m.parts(mapBy)
	cores := make([][]cpuset.Set, len(parts))
	for _, c := range m.cores() {
		home := max(slices.IndexFunc(parts, c.Overlaps), 0)
		cores[home] = append(cores[home], c)
	}

	width := max(m.width, 1)
	used := make([]int, len(parts))
	assigned := make([]cpuset.Set, ranks)
	for rank := range assigned {
		part := rank % len(parts)
		if m.perPart > 0 {
			part = rank / m.perPart
		}
		if m.width > 0 && !m.overload && used[part]+width > len(cores[part]) {
			return nil, fault.New(abi.ErrArg, "rank %d is to have %s, and its %s has %d left",
				rank, fault.Count(width, "core"), mapBy, len(cores[part])-used[part]).
				Fix("lower -n or PE, or add --oversubscribe")
		}
		var own []cpuset.Set
		for range min(width, len(cores[part])) {
			own = append(own, cores[part][used[part]%len(cores[part])])
			used[part]++
		}
		assigned[rank] = m.widen(cpuset.Union(own...), m.boundTo())
	}
	return assigned, nil
}

// boundTo is the level to which a mapped rank's cores are widened.
func (m *Mapping) boundTo() level {
	if m.bindTo == unstated && m.width == 0 && (m.mapBy == numa || m.mapBy == socket) {
		return m.mapBy
	}
	return m.bindTo
}

func (m *Mapping) widen(cpus cpuset.Set, to level) cpuset.Set {
	switch {
	case to == unstated, to == thread && m.width > 0:
		return cpus
	case to == thread:
		return cpus[:1]
	}
	touched := slices.DeleteFunc(m.parts(to), func(part cpuset.Set) bool { return !part.Overlaps(cpus) })
	if len(touched) == 0 {
		return cpus
	}
	if m.width == 0 {
		touched = touched[:1]
	}
	return cpuset.Union(touched...)
}

// Spread obeys a --bind-to that stands alone, where there is no planner. It gives nil for any other mapping.
func (m *Mapping) Spread(ranks int) []cpuset.Set {
	if m.bindTo == unstated || m.bindTo == nothing || !m.leavesChoice() {
		return nil
	}
	inTurn := *m
	inTurn.mapBy = m.bindTo
	inTurn.perPart = 0
	// Only a width can be refused, and there is none.
	assigned, _ := inTurn.assign(ranks)
	return assigned
}

// Constrain tells the planner what Assign gave, so that each rank gets a GPU near its CPUs.
func (m *Mapping) Constrain(job *bind.Job, assigned []cpuset.Set) {
	for rank, cpus := range assigned {
		job.Ranks[rank].CPUs = cpus
	}
	if m.bindTo == core || m.bindTo == thread {
		job.CoresPerRank = 1
	}
}

// Widen binds each rank that the planner has pinned to the whole part in which its share starts.
func (m *Mapping) Widen(plan *bind.Plan) {
	spread := m.Spread(len(plan.Ranks))
	for rank := range spread {
		at := &plan.Ranks[rank]
		if at.Pin {
			at.CPUs = m.widen(at.CPUs, m.bindTo)
			continue
		}
		// The planner pins nobody if there are more ranks than CPUs.
		at.CPUs = spread[rank]
		at.Pin = true
	}
}

// leavesChoice tells whether the flags say at most how wide a rank is bound, and not where.
func (m *Mapping) leavesChoice() bool {
	return (m.mapBy == unstated || m.mapBy == node) && m.width == 0 && m.only == nil
}
