package bind

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// distance is 0 from a NUMA node to itself. Firmware numbers the nodes of a socket together, in powers of two,
// so nodes whose numbers differ only in the low bits are taken to be close.
func distance(from []int, to int) int {
	const unknown = 1 << 30
	least := unknown
	for _, numa := range from {
		if numa >= 0 && to >= 0 {
			least = min(least, numa^to)
		}
	}
	return least
}

// A wish is what one rank brings to a new deal.
type wish struct {
	// had is its hand from the first deal, and runsOn the NUMA nodes of its CPUs.
	had    hand
	runsOn []int
	// fixed, if it is not nil, is the hand that it must get.
	fixed hand
}

func (h hand) isNear(runsOn []int) bool {
	return !slices.ContainsFunc(h, func(here *place) bool { return distance(runsOn, here.unit.NUMA) > 0 })
}

// bringNear deals a group's ranks again, if any of them is pinned.
func (p *planner) bringNear(g *group) {
	ranks := slices.DeleteFunc(slices.Clone(g.ranks), func(rank int) bool { return p.hands[rank] == nil })
	if !slices.ContainsFunc(ranks, func(rank int) bool { return len(p.job.Ranks[rank].CPUs) > 0 }) {
		return
	}
	wishes := make([]wish, len(ranks))
	for i, rank := range ranks {
		wishes[i] = wish{had: p.hands[rank], runsOn: g.layout.touched(p.job.Ranks[rank].CPUs)}
	}
	for i, better := range g.redeal(wishes) {
		for _, here := range wishes[i].had {
			here.load--
		}
		for _, here := range better {
			here.load++
		}
		p.hands[ranks[i]] = better
	}
}

// redeal gives each wish a hand, near where that can be, with loads as even as they were. It changes nothing.
// The nodes of a large job ask the same question, so the answer is kept with the layout that they share.
func (g *group) redeal(wishes []wish) []hand {
	const mostKept = 64
	question := g.question(wishes)
	if known := g.layout.deals[question]; known != nil {
		return g.sameHands(known)
	}
	redeal := g.redealOne
	if g.perRank > 1 {
		redeal = g.redealSeveral
	}
	hands := redeal(wishes)
	if len(g.layout.deals) < mostKept {
		g.layout.deals[question] = hands
	}
	return hands
}

// question spells out all that a new deal depends on.
func (g *group) question(wishes []wish) string {
	text := make([]byte, 0, 256)
	add := func(numbers ...int) {
		for _, n := range numbers {
			text = binary.AppendVarint(text, int64(n))
		}
	}
	add(g.perRank, len(g.places))
	for _, here := range g.places {
		add(here.unit.NUMA, turn(here, here.load), here.capacity)
	}
	for _, w := range wishes {
		add(len(w.runsOn), len(w.had), len(w.fixed))
		add(w.runsOn...)
		for _, held := range [...]hand{w.had, w.fixed} {
			for _, here := range held {
				add(here.index)
			}
		}
	}
	return string(text)
}

// sameHands gives the group's own places in the stead of another group's.
func (g *group) sameHands(others []hand) []hand {
	hands := make([]hand, len(others))
	for i, other := range others {
		hands[i] = make(hand, len(other))
		for j, here := range other {
			hands[i][j] = g.places[here.index]
		}
	}
	return hands
}

func (g *group) redealOne(wishes []wish) []hand {
	q := newQuota(g, wishes)
	hands := make([]hand, len(wishes))
	var waiting []int
	choices := make([]int, len(wishes))
	for i, w := range wishes {
		if w.fixed != nil {
			hands[i] = q.take(w.fixed[0], w.runsOn)
			continue
		}
		waiting = append(waiting, i)
		for _, here := range g.places {
			if distance(w.runsOn, here.unit.NUMA) == 0 {
				choices[i]++
			}
		}
	}
	// Ranks with the fewest near units choose first. Those that find none wait until the others have chosen.
	slices.SortStableFunc(waiting, func(a, b int) int { return cmp.Compare(choices[a], choices[b]) })
	for _, i := range waiting {
		if best := q.best(wishes[i].runsOn); best != nil && distance(wishes[i].runsOn, best.unit.NUMA) == 0 {
			hands[i] = q.take(best, wishes[i].runsOn)
		}
	}
	for i, w := range wishes {
		if hands[i] == nil {
			hands[i] = q.take(cmp.Or(q.best(w.runsOn), w.had[0]), w.runsOn)
		}
	}
	return hands
}

// A quota is the loads that a new deal must reach. The last, incomplete round may fall on any units that could have
// had it.
type quota struct {
	places []*place
	// By place: its load so far, how many ranks it must still get, and how many near ones it has.
	load, owed, near []int
	// top is the greatest load. The spares are how many idle and busy units are still to reach it.
	top                  int
	spareIdle, spareBusy int
}

func newQuota(g *group, wishes []wish) *quota {
	q := &quota{places: g.places, load: g.loads(), owed: make([]int, len(g.places)), near: make([]int, len(g.places))}
	for _, w := range wishes {
		q.owed[w.had[0].index]++
	}
	for _, here := range g.places {
		q.top = max(q.top, here.load)
	}
	for i, here := range g.places {
		q.load[i] -= q.owed[i]
		if here.load == q.top && q.owed[i] > 0 {
			q.owed[i]--
			*q.spares(here)++
		}
	}
	return q
}

func (q *quota) spares(here *place) *int {
	if here.unit.Busy {
		return &q.spareBusy
	}
	return &q.spareIdle
}

func (q *quota) allows(here *place) bool {
	load := q.load[here.index]
	return q.owed[here.index] > 0 || *q.spares(here) > 0 && load == q.top-1 && load < here.capacity
}

// best is the nearest place that can take one more rank, or nil.
func (q *quota) best(runsOn []int) (best *place) {
	for _, here := range q.places {
		if q.allows(here) && (best == nil || q.compare(here, best, runsOn) < 0) {
			best = here
		}
	}
	return best
}

func (q *quota) compare(a, b *place, runsOn []int) int {
	return cmp.Or(
		cmp.Compare(distance(runsOn, a.unit.NUMA), distance(runsOn, b.unit.NUMA)),
		cmp.Compare(min(q.owed[b.index], 1), min(q.owed[a.index], 1)),
		cmp.Compare(q.near[a.index], q.near[b.index]),
		cmp.Compare(q.load[a.index], q.load[b.index]))
}

func (q *quota) take(here *place, runsOn []int) hand {
	if q.owed[here.index] > 0 {
		q.owed[here.index]--
	} else {
		*q.spares(here)--
	}
	q.load[here.index]++
	if distance(runsOn, here.unit.NUMA) == 0 {
		q.near[here.index]++
	}
	return q.places[here.index : here.index+1]
}

// redealSeveral lets a rank choose when the units whose turn it is are near it, and the others only when nobody's are.
func (g *group) redealSeveral(wishes []wish) []hand {
	loads := g.loads()
	hands := make([]hand, len(wishes))
	take := func(i int, picked hand) {
		hands[i] = picked
		for _, here := range picked {
			loads[here.index]++
		}
	}
	var waiting []int
	var before []hand
	for i, w := range wishes {
		before = append(before, w.had)
		for _, here := range w.had {
			loads[here.index]--
		}
		if w.fixed != nil {
			take(i, w.fixed)
		} else {
			waiting = append(waiting, i)
		}
	}
	for len(waiting) > 0 {
		next := max(slices.IndexFunc(waiting, func(i int) bool {
			return pickSeveral(g, loads, wishes[i].runsOn).isNear(wishes[i].runsOn)
		}), 0)
		picked := pickSeveral(g, loads, wishes[waiting[next]].runsOn)
		if picked == nil {
			return before // uneven capacities have no room for this order
		}
		take(waiting[next], picked)
		waiting = slices.Delete(waiting, next, next+1)
	}
	return hands
}
