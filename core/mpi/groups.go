package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/mpi/group"
)

func groupOf(c *communicator) group.Group { return c.Members() }

func (a *checker) group(name string, handle abi.Group) group.Group {
	if g := a.calls.groups.get(handle); g != nil {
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
	handle, entry := a.calls.groups.add("groups")
	*entry, *newgroup.Ref() = members, handle
	return nil
}

func (m *Calls) CommGroup(comm abi.Comm, newgroup abi.Ptr[abi.Group]) error {
	a := m.check(comm)
	if a.err != nil {
		return a.err
	}
	return a.newGroup(groupOf(a.comm), newgroup)
}

func (m *Calls) GroupFree(handle abi.Ptr[abi.Group]) error {
	a := m.checker()
	if len(a.group("group", *handle.Ref())) > 0 {
		m.groups.remove(*handle.Ref())
	}
	return give(a.err, handle, abi.GroupNull)
}

func (m *Calls) GroupSize(handle abi.Group, size abi.Ptr[int32]) error {
	a := m.checker()
	g := a.group("group", handle)
	return give(a.err, size, int32(len(g)))
}

func (m *Calls) GroupRank(handle abi.Group, rank abi.Ptr[int32]) error {
	a := m.checker()
	g := a.group("group", handle)
	return give(a.err, rank, int32(g.Rank(m.world.rank)))
}

func (m *Calls) GroupCompare(group1, group2 abi.Group, result abi.Ptr[int32]) error {
	a := m.checker()
	likeness := a.group("group1", group1).Compare(a.group("group2", group2))
	return give(a.err, result, int32(likeness))
}

func (m *Calls) GroupTranslateRanks(group1 abi.Group, n int, ranks1 abi.Ptr[int32], group2 abi.Group, ranks2 abi.Ptr[int32]) error {
	a := m.checker()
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

func (m *Calls) combineGroups(combine func(g, h group.Group) group.Group, group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	a := m.checker()
	return a.newGroup(combine(a.group("group1", group1), a.group("group2", group2)), newgroup)
}

func (m *Calls) GroupUnion(group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	return m.combineGroups(group.Group.Union, group1, group2, newgroup)
}

func (m *Calls) GroupIntersection(group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	return m.combineGroups(group.Group.Intersection, group1, group2, newgroup)
}

func (m *Calls) GroupDifference(group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	return m.combineGroups(group.Group.Difference, group1, group2, newgroup)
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

func (m *Calls) GroupIncl(handle abi.Group, n int, ranks abi.Ptr[int32], newgroup abi.Ptr[abi.Group]) error {
	return selectRanks(m, group.Group.Pick, true, handle, n, ranks, newgroup)
}

func (m *Calls) GroupExcl(handle abi.Group, n int, ranks abi.Ptr[int32], newgroup abi.Ptr[abi.Group]) error {
	return selectRanks(m, group.Group.Pick, false, handle, n, ranks, newgroup)
}

func (m *Calls) GroupRangeIncl(handle abi.Group, n int, ranges abi.Ptr[[3]int32], newgroup abi.Ptr[abi.Group]) error {
	return selectRanks(m, group.Group.PickRanges, true, handle, n, ranges, newgroup)
}

func (m *Calls) GroupRangeExcl(handle abi.Group, n int, ranges abi.Ptr[[3]int32], newgroup abi.Ptr[abi.Group]) error {
	return selectRanks(m, group.Group.PickRanges, false, handle, n, ranges, newgroup)
}
