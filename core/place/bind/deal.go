package bind

// deal gives a rank the least loaded unit with room, the first such in its group's order: round-robin, where masks are alike.
// Where they differ, earlier ranks move aside if that makes room or evens the loads. It reports false if there is no room.
func deal(rank int, g *group) bool {
	// A step is a place that can be reached by moving one rank from the step before.
	type step struct {
		to     *place
		from   *place
		before int
	}
	steps := make([]step, 0, 16)
	reach := func(places []*place, from *place, before int) {
	next:
		for _, to := range places {
			for i := 0; from != nil && i < len(steps); i++ {
				if steps[i].to.seat == to.seat {
					continue next
				}
			}
			steps = append(steps, step{to, from, before})
		}
	}
	reach(g.places, nil, -1)
	best := -1
	for i := 0; i < len(steps); i++ {
		here := steps[i].to
		if here.hasRoom() && (best < 0 || here.load < steps[best].to.load) {
			best = i
		}
		for _, other := range here.places {
			if other.group != here.group && len(other.ranks) > 0 {
				reach(other.group.places, other, i)
			}
		}
	}
	if best < 0 {
		return false
	}
	s := steps[best]
	for s.to.load++; s.from != nil; s = steps[s.before] {
		last := len(s.from.ranks) - 1
		s.to.ranks, s.from.ranks = append(s.to.ranks, s.from.ranks[last]), s.from.ranks[:last]
	}
	s.to.ranks = append(s.to.ranks, rank)
	return true
}
