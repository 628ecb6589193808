// Package group is MPI's arithmetic on ordered sets of ranks.
// Every operation takes time in proportion to its inputs.
package group

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Group lists its members by their ranks in the world. It is never changed.
type Group []int32

// Rank is a member's place, or abi.Undefined.
func (g Group) Rank(member int) int {
	if rank := slices.Index(g, int32(member)); rank >= 0 {
		return rank
	}
	return abi.Undefined
}

// Has tells whether a rank of the world is a member.
func (g Group) Has(member int) bool { return slices.Contains(g, int32(member)) }

// Ranks gives each member's place.
func (g Group) Ranks() map[int32]int32 {
	ranks := make(map[int32]int32, len(g))
	for rank, member := range g {
		ranks[member] = int32(rank)
	}
	return ranks
}

func (g Group) filter(other Group, inOther bool) Group {
	ranks := other.Ranks()
	return slices.DeleteFunc(slices.Clone(g), func(member int32) bool {
		_, found := ranks[member]
		return found != inOther
	})
}

// Union has g's members and then the other's.
func (g Group) Union(other Group) Group { return slices.Concat(g, other.Difference(g)) }

// Intersection keeps g's order.
func (g Group) Intersection(other Group) Group { return g.filter(other, true) }

// Difference keeps g's order.
func (g Group) Difference(other Group) Group { return g.filter(other, false) }

// Compare gives abi.Ident, abi.Similar or abi.Unequal.
func (g Group) Compare(other Group) int {
	switch {
	case slices.Equal(g, other):
		return abi.Ident
	case len(g) == len(other) && len(g.Difference(other)) == 0:
		return abi.Similar
	}
	return abi.Unequal
}

// Check refuses a rank that the group does not have.
func (g Group) Check(rank int32) error {
	if rank < 0 || int(rank) >= len(g) {
		return fault.New(abi.ErrRank, "rank %d is listed, but the group has %s", rank, fault.Count(len(g), "member")).
			Fix("count ranks from 0")
	}
	return nil
}

// Translate fills out with the places in another group of the listed ranks of this one. abi.ProcNull stays as it is.
func (g Group) Translate(ranks []int32, to Group, out []int32) error {
	find := func(member int32) int32 { return int32(to.Rank(int(member))) }
	// A few ranks are found sooner by searching than by making an index.
	const few = 8
	if len(ranks) > few {
		places := to.Ranks()
		find = func(member int32) int32 {
			if place, found := places[member]; found {
				return place
			}
			return abi.Undefined
		}
	}
	for i, rank := range ranks {
		if rank == abi.ProcNull {
			out[i] = abi.ProcNull
			continue
		}
		if err := g.Check(rank); err != nil {
			return err
		}
		out[i] = find(g[rank])
	}
	return nil
}

// Pick is the group of the listed ranks, in the list's order.
func (g Group) Pick(ranks []int32) (Group, error) {
	picked := make(Group, len(ranks))
	seen := make(map[int32]bool, len(ranks))
	for i, rank := range ranks {
		if err := g.Check(rank); err != nil {
			return nil, err
		}
		if seen[rank] {
			return nil, fault.New(abi.ErrRank, "rank %d is listed twice", rank).Fix("list each rank once")
		}
		picked[i] = g[rank]
		seen[rank] = true
	}
	return picked, nil
}

// PickRanges is Pick for ranges of first, last and stride.
func (g Group) PickRanges(ranges [][3]int32) (Group, error) {
	var ranks []int32
	for _, r := range ranges {
		first, last, stride := int(r[0]), int(r[1]), int(r[2])
		if stride == 0 || (last-first)*stride < 0 {
			return nil, fault.New(abi.ErrArg, "the range from %d to %d has a stride of %d", first, last, stride).
				Fix("give a stride that leads from the first rank to the last")
		}
		// One rank more than the group has is enough to show the mistake.
		for i := 0; i <= (last-first)/stride && len(ranks) <= len(g); i++ {
			ranks = append(ranks, int32(first+i*stride))
		}
	}
	return g.Pick(ranks)
}
