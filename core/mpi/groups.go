package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/mpi/group"
)

// Groups owns the groups of processes.
type Groups struct {
	calls *Calls
	made  table[abi.Group, group.Group]
}

func groupOf(c *communicator) group.Group { return c.Members() }

func (a *checker) group(name string, handle abi.Group) group.Group {
	if g := a.calls.Groups.made.get(handle); g != nil {
		return *g
	}
	if handle != abi.GroupEmpty {
		a.fail(fault.New(abi.ErrGroup, "%s is %s, which is not a group", name, abi.Name(handle)).Fix("pass a group that this rank has made and not freed"))
	}
	return nil
}

func (a *checker) newGroup(members group.Group, newgroup abi.Ptr[abi.Group]) error {
	if a.err != nil || len(members) == 0 {
		return give(a.err, newgroup, abi.GroupEmpty)
	}
	handle, entry := a.calls.Groups.made.add("groups")
	*entry, *newgroup.Ref() = members, handle
	return nil
}

func (gs *Groups) CommGroup(comm abi.Comm, newgroup abi.Ptr[abi.Group]) error {
	a := gs.calls.check(comm)
	if a.err != nil {
		return a.err
	}
	return a.newGroup(groupOf(a.comm), newgroup)
}

func (gs *Groups) GroupFree(handle abi.Ptr[abi.Group]) error {
	a := gs.calls.checker()
	if len(a.group("group", *handle.Ref())) > 0 {
		gs.made.remove(*handle.Ref())
	}
	return give(a.err, handle, abi.GroupNull)
}

func (gs *Groups) GroupSize(handle abi.Group, size abi.Ptr[int32]) error {
	a := gs.calls.checker()
	g := a.group("group", handle)
	return give(a.err, size, int32(len(g)))
}

func (gs *Groups) GroupRank(handle abi.Group, rank abi.Ptr[int32]) error {
	a := gs.calls.checker()
	g := a.group("group", handle)
	return give(a.err, rank, int32(g.Rank(gs.calls.Comms.world.rank)))
}

func (gs *Groups) GroupCompare(group1, group2 abi.Group, result abi.Ptr[int32]) error {
	a := gs.calls.checker()
	likeness := a.group("group1", group1).Compare(a.group("group2", group2))
	return give(a.err, result, int32(likeness))
}

func (gs *Groups) GroupTranslateRanks(group1 abi.Group, n int, ranks1 abi.Ptr[int32], group2 abi.Group, ranks2 abi.Ptr[int32]) error {
	a := gs.calls.checker()
	from, to := a.group("group1", group1), a.group("group2", group2)
	in, out := array(&a, "ranks1", ranks1, "n", n), array(&a, "ranks2", ranks2, "n", n)
	find := func(member int32) int32 { return int32(to.Rank(int(member))) }
	if n > 8 {
		ranks := to.Ranks()
		find = func(member int32) int32 {
			if rank, found := ranks[member]; found {
				return rank
			}
			return abi.Undefined
		}
	}
	for i := 0; i < len(in) && a.err == nil; i++ {
		if in[i] == abi.ProcNull {
			out[i] = abi.ProcNull
		} else if a.note(from.Check(in[i])); a.err == nil {
			out[i] = find(from[in[i]])
		}
	}
	return a.err
}

func (gs *Groups) combineGroups(combine func(g, h group.Group) group.Group, group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	a := gs.calls.checker()
	return a.newGroup(combine(a.group("group1", group1), a.group("group2", group2)), newgroup)
}

func (gs *Groups) GroupUnion(group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	return gs.combineGroups(group.Group.Union, group1, group2, newgroup)
}

func (gs *Groups) GroupIntersection(group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	return gs.combineGroups(group.Group.Intersection, group1, group2, newgroup)
}

func (gs *Groups) GroupDifference(group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	return gs.combineGroups(group.Group.Difference, group1, group2, newgroup)
}

func selectRanks[T any](m *Calls, pick func(group.Group, []T) (group.Group, error), keep bool,
	handle abi.Group, n int, list abi.Ptr[T], newgroup abi.Ptr[abi.Group],
) error {
	a := m.checker()
	g := a.group("group", handle)
	picked, err := pick(g, array(&a, "the list of ranks", list, "n", n))
	if a.note(err); !keep {
		picked = g.Difference(picked)
	}
	return a.newGroup(picked, newgroup)
}

func (gs *Groups) GroupIncl(handle abi.Group, n int, ranks abi.Ptr[int32], newgroup abi.Ptr[abi.Group]) error {
	return selectRanks(gs.calls, group.Group.Pick, true, handle, n, ranks, newgroup)
}

func (gs *Groups) GroupExcl(handle abi.Group, n int, ranks abi.Ptr[int32], newgroup abi.Ptr[abi.Group]) error {
	return selectRanks(gs.calls, group.Group.Pick, false, handle, n, ranks, newgroup)
}

func (gs *Groups) GroupRangeIncl(handle abi.Group, n int, ranges abi.Ptr[[3]int32], newgroup abi.Ptr[abi.Group]) error {
	return selectRanks(gs.calls, group.Group.PickRanges, true, handle, n, ranges, newgroup)
}

func (gs *Groups) GroupRangeExcl(handle abi.Group, n int, ranges abi.Ptr[[3]int32], newgroup abi.Ptr[abi.Group]) error {
	return selectRanks(gs.calls, group.Group.PickRanges, false, handle, n, ranges, newgroup)
}
