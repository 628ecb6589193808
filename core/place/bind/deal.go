package bind

import (
	"cmp"
	"slices"
)

// turn orders units for dealing: by their loads, and within each round those that another job holds come last.
func turn(here *place, load int) int {
	if here.unit.Busy {
		return 2*load + 1
	}
	return 2 * load
}

// deal gives a rank its units. It reports false if there is no room.
func deal(rank int, g *group) bool {
	if g.perRank == 1 {
		return dealOne(rank, g)
	}
	picked := pickSeveral(g, g.loads(), nil)
	for _, here := range picked {
		here.load++
		here.ranks = append(here.ranks, rank)
	}
	return picked != nil
}

func (g *group) loads() []int {
	loads := make([]int, len(g.places))
	for i, here := range g.places {
		loads[i] = here.load
	}
	return loads
}

// A step is a place that can be had if one rank moves there from a place of the step before.
type step struct {
	to, from *place
	before   int
}

// dealOne takes the unit whose turn it is, the first such in the group's order: round-robin, where masks are alike.
// Where they differ, earlier ranks move aside if that makes room or evens the loads. This is a breadth-first search for
// an augmenting path, as in bipartite matching.
func dealOne(rank int, g *group) bool {
	steps := make([]step, 0, 16)
	for _, to := range g.places {
		steps = append(steps, step{to: to, before: -1})
	}
	var best step
	for i := 0; i < len(steps); i++ {
		here := steps[i].to
		if here.hasRoom() && (best.to == nil || turn(here, here.load) < turn(best.to, best.to.load)) {
			best = steps[i]
		}
		for _, other := range here.places {
			if other.group != here.group && other.group.perRank == 1 && len(other.ranks) > 0 {
				steps = stepsFrom(steps, other, i)
			}
		}
	}
	if best.to == nil {
		return false
	}
	best.to.load++
	for ; best.from != nil; best = steps[best.before] {
		last := len(best.from.ranks) - 1
		best.to.ranks = append(best.to.ranks, best.from.ranks[last])
		best.from.ranks = best.from.ranks[:last]
	}
	best.to.ranks = append(best.to.ranks, rank)
	return true
}

// stepsFrom adds the seats, not yet reached, to which a rank could move.
func stepsFrom(steps []step, from *place, before int) []step {
	for _, to := range from.group.places {
		if !slices.ContainsFunc(steps, func(s step) bool { return s.to.seat == to.seat }) {
			steps = append(steps, step{to: to, from: from, before: before})
		}
	}
	return steps
}

// pickSeveral chooses a rank's units under some loads, or gives nil if too few have room. It takes those whose turn it
// is.
// Where that leaves a choice, it keeps to one NUMA node, and to one of those that the rank runs on.
func pickSeveral(g *group, loads []int, runsOn []int) hand {
	full := func(here *place) bool { return loads[here.index] >= here.capacity }
	open := slices.DeleteFunc(slices.Clone(g.places), full)
	if len(open) < g.perRank {
		return nil
	}
	turnOf := func(here *place) int { return turn(here, loads[here.index]) }
	slices.SortStableFunc(open, func(a, b *place) int { return cmp.Compare(turnOf(a), turnOf(b)) })
	last := turnOf(open[g.perRank-1])
	open = slices.DeleteFunc(open, func(here *place) bool { return turnOf(here) > last })

	lacking := func(here *place) int {
		missing := g.perRank
		for _, other := range open {
			if other.unit.NUMA == here.unit.NUMA {
				missing--
			}
		}
		return max(missing, 0)
	}
	far := func(here *place) int { return distance(runsOn, here.unit.NUMA) }
	anchor := slices.MinFunc(open, func(a, b *place) int {
		return cmp.Or(
			cmp.Compare(turnOf(a), turnOf(b)),
			cmp.Compare(min(far(a), 1), min(far(b), 1)),
			cmp.Compare(lacking(a), lacking(b)),
			cmp.Compare(far(a), far(b)))
	})
	apart := func(here *place) int { return distance([]int{anchor.unit.NUMA}, here.unit.NUMA) }
	slices.SortStableFunc(open, func(a, b *place) int {
		return cmp.Or(
			cmp.Compare(turnOf(a), turnOf(b)),
			cmp.Compare(min(apart(a), 1), min(apart(b), 1)),
			cmp.Compare(far(a), far(b)),
			cmp.Compare(apart(a), apart(b)))
	})
	return slices.SortedFunc(slices.Values(open[:g.perRank]), func(a, b *place) int { return a.index - b.index })
}
