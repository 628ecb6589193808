package bind

import (
	"slices"

	"rankyoke/core/base/cpuset"
	"rankyoke/core/gpu"
)

// A pinned rank that binds early knows its own CPUs, and must guess the others'. Launchers pin in a few patterns, and
// the rank takes the first that puts it where it is. A rank may fit several: rank 0 fits nearly all. So the patterns
// are dealt in a fixed order, and a rank that also fits an earlier one keeps the hand that it got there, while the
// rest are dealt around it. Whichever pattern is true, every rank then takes its hand from one and the same deal.

// A spot is where a rank's CPUs lie.
type spot struct {
	// domains divides the node's NUMA nodes into sets as wide as the rank: single ones, unless it has a whole socket.
	domains [][]int
	domain  int
	// A domain has room for slots ranks of this width, and the rank is in one of them.
	slot, slots int
	runsOn      []int
}

// spotKey relies on equal lists of CPUs being shared, and is otherwise only slower.
type spotKey struct {
	layout *layout
	first  *int
	count  int
}

func (e *early) spotOf(l *layout, cpus cpuset.Set) spot {
	key := spotKey{layout: l, first: &cpus[0], count: len(cpus)}
	s, known := e.spots[key]
	if !known {
		s = findSpot(l, cpus)
		e.spots[key] = s
	}
	return s
}

func findSpot(l *layout, cpus cpuset.Set) spot {
	s := spot{runsOn: l.touched(cpus), slots: 1}
	if len(s.runsOn) == 0 {
		return s
	}
	hasPart := func(numa int) bool { return len(l.cpus[numa].Without(cpus)) > 0 }
	if !slices.ContainsFunc(s.runsOn, hasPart) && len(l.numa)%len(s.runsOn) == 0 {
		for _, domains := range groupings(l.numa, len(s.runsOn)) {
			s.domain = slices.IndexFunc(domains, func(d []int) bool { return slices.Equal(d, s.runsOn) })
			if s.domain >= 0 {
				s.domains = domains
				return s
			}
		}
	}

	s.domains = slices.Collect(slices.Chunk(l.numa, 1))
	s.domain = slices.Index(l.numa, s.runsOn[0])
	// A core's second hardware thread lies in a later part of the list, and makes a second run of the rank's CPUs.
	all := l.cpus[s.runsOn[0]]
	start := slices.IndexFunc(all, cpus.Has)
	width := 0
	for start+width < len(all) && cpus.Has(all[start+width]) {
		width++
	}
	if len(s.runsOn) == 1 {
		runs := max(len(cpus)/width, 1)
		s.slots = max(len(all)/runs/width, 1)
		s.slot = min(start/width, s.slots-1)
	}
	return s
}

// groupings gives the two ways in which firmware numbers the NUMA nodes of sockets: together, or in turn.
func groupings(numa []int, size int) [][][]int {
	inTurn := make([][]int, len(numa)/size)
	for i, id := range numa {
		inTurn[i%len(inTurn)] = append(inTurn[i%len(inTurn)], id)
	}
	return [][][]int{slices.Collect(slices.Chunk(numa, size)), inTurn}
}

// A pattern gives each of a node's ranks its domain.
type pattern []int

func patternOf(ranks int, domainOf func(rank int) int) pattern {
	made := make(pattern, ranks)
	for rank := range made {
		made[rank] = domainOf(rank)
	}
	return made
}

// The first two patterns are the usual ones.
const inBlocks, inTurn = 0, 1

func patternsFor(s spot, ranks int, g *group) []pattern {
	domains := len(s.domains)
	patterns := []pattern{
		inBlocks: patternOf(ranks, func(rank int) int { return rank * domains / ranks }),
		inTurn:   patternOf(ranks, func(rank int) int { return rank % domains }),
	}
	if half := domains / 2; domains > 2 && domains%2 == 0 {
		// To two sockets in turn, and within a socket either side by side or spread over its NUMA nodes.
		patterns = append(patterns,
			patternOf(ranks, func(rank int) int { return rank%2*half + rank/2/s.slots%half }),
			patternOf(ranks, func(rank int) int { return rank%2*half + rank/2*half/((ranks+1)/2) }))
	}
	// Beside the GPUs in their own order, as sites advise.
	return append(patterns, patternOf(ranks, func(rank int) int {
		numa := g.places[rank*len(g.places)/ranks].unit.NUMA
		return max(slices.IndexFunc(s.domains, func(d []int) bool { return slices.Contains(d, numa) }), 0)
	}))
}

// An arrangement is the deals of some pinned ranks under each pattern, made as they are needed.
type arrangement struct {
	group    *group
	had      []hand
	domains  [][]int
	slots    int
	patterns []pattern
	deals    [][]hand
}

type arrangementKey struct{ domains, slots int }

// packedFrom tells whether a rank lies where it would if all the ranks stood side by side, and from which domain.
// Narrow ranks that are packed so may all be far from some GPUs, and must still use them.
func (a *arrangement) packedFrom(rank, domain, slot int) (start int, packed bool) {
	switch {
	case a.slots == 1 || slot != rank%a.slots:
		return 0, false
	case rank < a.slots:
		return domain, true
	}
	return 0, domain == rank/a.slots%len(a.domains)
}

// firstFit finds the first pattern that puts a rank in a domain, and in a slot unless that is -1. It gives -1 if none
// does.
func (a *arrangement) firstFit(rank, domain, slot int) int {
	return slices.IndexFunc(a.patterns, func(p pattern) bool {
		if p[rank] != domain || slot < 0 {
			return p[rank] == domain
		}
		before := 0
		for _, other := range p[:rank] {
			if other == domain {
				before++
			}
		}
		return before%a.slots == slot
	})
}

// dealFor deals the ranks under a pattern. earlier names the pattern from which a rank keeps its hand, or is -1.
func (a *arrangement) dealFor(p pattern, earlier func(rank int) int) []hand {
	wishes := make([]wish, len(p))
	for rank, domain := range p {
		wishes[rank] = wish{had: a.had[rank], runsOn: a.domains[domain]}
		if fit := earlier(rank); fit >= 0 {
			wishes[rank].fixed = a.deal(fit)[rank]
		}
	}
	return a.group.redeal(wishes)
}

func (a *arrangement) deal(number int) []hand {
	if a.deals[number] == nil {
		p := a.patterns[number]
		a.deals[number] = a.dealFor(p, func(rank int) int {
			if fit := a.firstFit(rank, p[rank], -1); fit < number {
				return fit
			}
			return -1
		})
	}
	return a.deals[number]
}

// dealSeenFrom gives the deal under the pattern that a rank infers from its spot.
func (a *arrangement) dealSeenFrom(rank int, s spot) []hand {
	start, packed := a.packedFrom(rank, s.domain, s.slot)
	if !packed {
		return a.deal(max(a.firstFit(rank, s.domain, -1), inBlocks))
	}
	if fit := a.firstFit(rank, s.domain, s.slot); fit >= 0 {
		return a.deal(fit)
	}
	p := patternOf(len(a.had), func(rank int) int { return (start + rank/a.slots) % len(a.domains) })
	return a.dealFor(p, func(rank int) int { return a.firstFit(rank, p[rank], rank%a.slots) })
}

// moveNear gives a pinned rank of the picture its units, and returns where it supposes all the ranks to be.
func (pic *picture) moveNear(at *Placement, on premise, launch Launch, s spot, siblings map[string]int) []Placement {
	if s.domains == nil {
		return pic.plan.Ranks
	}
	// Ranks that got no unit come last. Of an unknown number of ranks, only the last round is sure to be this rank's.
	first := 0
	if !on.sizeKnown {
		first = on.size - on.round()
	}
	had := pic.hands[first:]
	if end := slices.IndexFunc(had, func(h hand) bool { return h == nil }); end >= 0 {
		had = had[:end]
	}
	me := at.LocalRank - first
	a := pic.arrangementFor(s, had, on.size-first)

	var hands []hand
	switch {
	case on.size == 1:
		hands = pic.group.redeal([]wish{{had: had[0], runsOn: s.runsOn}})
	case !pic.group.Order:
		hands = a.dealSeenFrom(me, s)
	// Every rank must arrive at one list, so none may go by its own spot. Open MPI gives whole sockets out in turn.
	case launch.Launcher == openMPI && s.slots == 1:
		hands = a.deal(inTurn)
	default:
		hands = a.deal(inBlocks)
	}

	own := hands[me]
	if on.sizeKnown && !pic.group.Order && len(siblings) > 0 {
		own = pic.avoidSiblings(own, had, s.runsOn, siblings)
	}
	at.assign(own, pic.group.whyDealt(own, s.runsOn))
	if pic.group.Order {
		at.Shown = unitsOf(hands)
		at.Reason += inOrder
	}
	// One placement stands for all, since only their units are asked for.
	return []Placement{{Node: at.Node, Units: unitsOf(hands)}}
}

func (pic *picture) arrangementFor(s spot, had []hand, ranks int) *arrangement {
	key := arrangementKey{domains: len(s.domains), slots: s.slots}
	if known := pic.arrangements[key]; known != nil {
		return known
	}
	a := &arrangement{group: pic.group, had: had, domains: s.domains, slots: s.slots}
	for _, p := range patternsFor(s, ranks, pic.group) {
		a.patterns = append(a.patterns, p[:len(had)])
	}
	a.deals = make([][]hand, len(a.patterns))
	if pic.arrangements == nil {
		pic.arrangements = map[arrangementKey]*arrangement{}
	}
	pic.arrangements[key] = a
	return a
}

func unitsOf(hands []hand) []*gpu.Unit {
	units := make([]*gpu.Unit, 0, len(hands))
	for _, held := range hands {
		for _, here := range held {
			units = append(units, here.unit)
		}
	}
	return units
}

// avoidSiblings keeps the loads even where the ranks were pinned in no known pattern, and so have guessed differently.
// If those that bound before this one have filled its units, it takes the nearest that are left.
func (pic *picture) avoidSiblings(own hand, had []hand, runsOn []int, siblings map[string]int) hand {
	g := pic.group
	taken := make([]int, len(g.places))
	for i, here := range g.places {
		taken[i] = siblings[here.unit.UUID]
	}
	if g.perRank > 1 {
		top := slices.Max(g.loads())
		if !slices.ContainsFunc(own, func(here *place) bool { return taken[here.index] >= top }) {
			return own
		}
		if other := pickSeveral(g, taken, runsOn); other != nil {
			return other
		}
		return own
	}
	wishes := make([]wish, len(had))
	for rank := range had {
		wishes[rank].had = had[rank]
	}
	q := newQuota(g, wishes)
	for i, here := range g.places {
		for range taken[i] {
			q.take(here, nil)
		}
	}
	if other := q.best(runsOn); other != nil && !q.allows(own[0]) {
		return hand{other}
	}
	return own
}
