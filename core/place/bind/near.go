package bind

import (
	"cmp"
	"slices"
)

func (p *planner) isNear(rank int, here *place) bool {
	return p.job.Ranks[rank].CPUs.Overlaps(here.group.node.NUMA[here.unit.NUMA])
}

// bringNear deals a group's ranks again, so that pinned ones get near units, and the loads stay as even as they were.
func (p *planner) bringNear(g *group) {
	var ranks []int
	for _, here := range g.places {
		ranks = append(ranks, here.ranks...)
	}
	if !slices.ContainsFunc(ranks, func(rank int) bool { return len(p.job.Ranks[rank].CPUs) > 0 }) {
		return
	}
	near := make(map[int][]*place, len(ranks))
	for _, rank := range ranks {
		for _, here := range g.places {
			if p.isNear(rank, here) {
				near[rank] = append(near[rank], here)
			}
		}
	}
	// Ranks with the fewest near units choose first.
	slices.SortFunc(ranks, func(a, b int) int { return cmp.Or(cmp.Compare(len(near[a]), len(near[b])), cmp.Compare(a, b)) })

	table := clearPlaces(g)
	var far []int
	for _, rank := range ranks {
		if !table.seat(rank, near[rank]) {
			far = append(far, rank)
		}
	}
	slices.Sort(far)
	for _, rank := range far {
		table.seat(rank, g.places)
	}
}

// seating is the loads that a new deal must reach. The last, incomplete round may fall on any units that could have had it.
type seating struct {
	owed   map[*place]int
	top    int
	extras int
}

func clearPlaces(g *group) *seating {
	s := &seating{owed: make(map[*place]int, len(g.places))}
	for _, here := range g.places {
		s.top = max(s.top, here.load)
	}
	for _, here := range g.places {
		owed := len(here.ranks)
		if here.load == s.top && owed > 0 {
			owed, s.extras = owed-1, s.extras+1
		}
		s.owed[here], here.load, here.ranks = owed, here.load-len(here.ranks), nil
	}
	return s
}

func (s *seating) seat(rank int, among []*place) bool {
	var best *place
	for _, here := range among {
		if s.owed[here] > 0 && (best == nil || here.load < best.load) {
			best = here
		}
	}
	if best != nil {
		s.owed[best]--
	} else {
		i := slices.IndexFunc(among, func(here *place) bool { return here.load == s.top-1 && here.hasRoom() })
		if i < 0 || s.extras == 0 {
			return false
		}
		best = among[i]
		s.extras--
	}
	best.load++
	best.ranks = append(best.ranks, rank)
	return true
}
