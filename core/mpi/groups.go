package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/mpi/group"
)

// Groups owns the groups of processes. Package group does their arithmetic.
type Groups struct {
	calls *Calls
	made  table[abi.Group, madeGroup]
}

type madeGroup struct {
	members group.Group
	// session is the one that it comes from, or 0 if that is the world.
	session abi.Session
}

// groupOf gives a communicator's local group.
func groupOf(c *communicator) group.Group { return c.Members() }

func (a *checker) group(name string, handle abi.Group) group.Group {
	if g := a.calls.Groups.made.get(handle); g != nil {
		return g.members
	}
	if handle != abi.GroupEmpty {
		err := fault.New(abi.ErrGroup, "%s is %s, which is not a group", name, abi.Name(handle)).
			Fix("pass a group that this rank has made and not freed")
		a.fail(orRecompile(err, handle))
	}
	return nil
}

// sessionOf gives the session of the first of some groups that has one.
func (gs *Groups) sessionOf(handles ...abi.Group) abi.Session {
	for _, handle := range handles {
		if g := gs.made.get(handle); g != nil && g.session != 0 {
			return g.session
		}
	}
	return 0
}

// newGroup gives the program a group, unless the call has failed.
func (a *checker) newGroup(members group.Group, newgroup abi.Ptr[abi.Group]) error {
	return a.newGroupIn(a.comm.session, members, newgroup)
}

func (a *checker) newGroupIn(session abi.Session, members group.Group, newgroup abi.Ptr[abi.Group]) error {
	if a.err != nil || len(members) == 0 {
		return give(a.err, newgroup, abi.GroupEmpty)
	}
	handle, entry := a.calls.Groups.made.add("groups")
	*entry = madeGroup{members: members, session: session}
	return give(nil, newgroup, handle)
}

// CommGroup gives a communicator's local group.
func (gs *Groups) CommGroup(comm abi.Comm, newgroup abi.Ptr[abi.Group]) error {
	a := gs.calls.check(comm)
	if a.err != nil {
		return a.err
	}
	return a.newGroup(groupOf(a.comm), newgroup)
}

// GroupFree frees a group. It accepts RYK_GROUP_EMPTY, which constructors return.
func (gs *Groups) GroupFree(pointer abi.Ptr[abi.Group]) error {
	a := gs.calls.checker()
	handle := *pointer.Ref()
	members := a.group("group", handle)
	if len(members) > 0 {
		gs.made.remove(handle)
	}
	return give(a.err, pointer, abi.GroupNull)
}

// GroupSize counts the members.
func (gs *Groups) GroupSize(handle abi.Group, size abi.Ptr[int32]) error {
	a := gs.calls.checker()
	g := a.group("group", handle)
	return give(a.err, size, int32(len(g)))
}

// GroupRank gives the caller's place in a group, or RYK_UNDEFINED.
func (gs *Groups) GroupRank(handle abi.Group, rank abi.Ptr[int32]) error {
	a := gs.calls.checker()
	g := a.group("group", handle)
	return give(a.err, rank, int32(g.Rank(gs.calls.Comms.world.rank)))
}

// GroupCompare compares two groups.
func (gs *Groups) GroupCompare(group1, group2 abi.Group, result abi.Ptr[int32]) error {
	a := gs.calls.checker()
	first := a.group("group1", group1)
	second := a.group("group2", group2)
	return give(a.err, result, int32(first.Compare(second)))
}

// GroupTranslateRanks finds one group's members in another.
func (gs *Groups) GroupTranslateRanks(group1 abi.Group, n int, ranks1 abi.Ptr[int32],
	group2 abi.Group, ranks2 abi.Ptr[int32],
) error {
	a := gs.calls.checker()
	from := a.group("group1", group1)
	to := a.group("group2", group2)
	in := array(&a, "ranks1", ranks1, "n", n)
	out := array(&a, "ranks2", ranks2, "n", n)
	if a.err != nil {
		return a.err
	}
	return from.Translate(in, to, out)
}

// combine makes a group from two.
func (gs *Groups) combine(operation func(g, h group.Group) group.Group, group1, group2 abi.Group,
	newgroup abi.Ptr[abi.Group],
) error {
	a := gs.calls.checker()
	first := a.group("group1", group1)
	second := a.group("group2", group2)
	return a.newGroupIn(gs.sessionOf(group1, group2), operation(first, second), newgroup)
}

// GroupUnion makes the group of the members of either.
func (gs *Groups) GroupUnion(group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	return gs.combine(group.Group.Union, group1, group2, newgroup)
}

// GroupIntersection makes the group of the members of both.
func (gs *Groups) GroupIntersection(group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	return gs.combine(group.Group.Intersection, group1, group2, newgroup)
}

// GroupDifference makes the group of the members of the first alone.
func (gs *Groups) GroupDifference(group1, group2 abi.Group, newgroup abi.Ptr[abi.Group]) error {
	return gs.combine(group.Group.Difference, group1, group2, newgroup)
}

// selection is the members that a list of ranks or of ranges picks from a group.
type selection struct {
	checker checker
	session abi.Session
	all     group.Group
	picked  group.Group
}

func selectFrom[T any](gs *Groups, handle abi.Group, n int, list abi.Ptr[T],
	pick func(group.Group, []T) (group.Group, error),
) *selection {
	a := gs.calls.checker()
	all := a.group("group", handle)
	listed := array(&a, "the list of ranks", list, "n", n)
	picked, err := pick(all, listed)
	a.note(err)
	return &selection{checker: a, session: gs.sessionOf(handle), all: all, picked: picked}
}

func (s *selection) include(newgroup abi.Ptr[abi.Group]) error {
	return s.checker.newGroupIn(s.session, s.picked, newgroup)
}

func (s *selection) exclude(newgroup abi.Ptr[abi.Group]) error {
	return s.checker.newGroupIn(s.session, s.all.Difference(s.picked), newgroup)
}

// GroupIncl makes a group of the listed ranks.
func (gs *Groups) GroupIncl(handle abi.Group, n int, ranks abi.Ptr[int32], newgroup abi.Ptr[abi.Group]) error {
	return selectFrom(gs, handle, n, ranks, group.Group.Pick).include(newgroup)
}

// GroupExcl makes a group of the ranks that are not listed.
func (gs *Groups) GroupExcl(handle abi.Group, n int, ranks abi.Ptr[int32], newgroup abi.Ptr[abi.Group]) error {
	return selectFrom(gs, handle, n, ranks, group.Group.Pick).exclude(newgroup)
}

// GroupRangeIncl is GroupIncl with ranges of first, last and stride.
func (gs *Groups) GroupRangeIncl(handle abi.Group, n int, ranges abi.Ptr[[3]int32], newgroup abi.Ptr[abi.Group]) error {
	return selectFrom(gs, handle, n, ranges, group.Group.PickRanges).include(newgroup)
}

// GroupRangeExcl is GroupExcl with such ranges.
func (gs *Groups) GroupRangeExcl(handle abi.Group, n int, ranges abi.Ptr[[3]int32], newgroup abi.Ptr[abi.Group]) error {
	return selectFrom(gs, handle, n, ranges, group.Group.PickRanges).exclude(newgroup)
}
