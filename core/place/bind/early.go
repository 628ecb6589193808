package bind

import (
	"cmp"
	"fmt"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
)

// PlaceEarly places each rank as it would place itself, from its own environment and its own node alone.
// A rank imagines its node full of ranks like itself, places them all, and takes the place of its local rank.
func PlaceEarly(job *Job) (*Plan, error) {
	e := &early{planner: newPlanner(job), imagined: map[premise]*imagined{}}
	e.numberRanks()
	for rank := range job.Ranks {
		if err := e.place(rank); err != nil {
			return nil, err
		}
	}
	e.noteRejections()
	e.warnOfCrowds()
	return &e.plan, nil
}

type early struct {
	*planner
	imagined map[premise]*imagined
}

// premise is all that a rank's picture of its node depends on.
type premise struct {
	group     *group
	localSize int
	pinned    bool
}

type imagined struct {
	ranks    []Placement
	refusals []error
}

func (e *early) place(rank int) error {
	own := e.job.Ranks[rank]
	g, err := e.groupOf(own)
	if err != nil {
		return err
	}
	launch, err := reader{own.Env, e.job.Env, nil}.launched()
	if err != nil {
		return err
	}
	at := &e.plan.Ranks[rank]
	name := rank
	if len(e.job.Ranks) == 1 {
		name = max(launch.Rank, launch.LocalRank, 0)
	}
	if launch.LocalRank < 0 {
		switch {
		case !launch.Several() && len(e.job.Ranks) == 1:
			launch.LocalRank, launch.LocalSize = 0, 1
		case len(g.Units) > 0 && !g.givenOne() || g.Map != nil:
			return aboutRank(name, *at, fault.New(abi.ErrOther, "is one of several, but its launcher gives no local rank, so it cannot choose a GPU by itself").
				Fix("set RYK_LOCAL_RANK for each rank, or call ryk_bind after init"))
		}
	}

	picture := e.imagine(own, premise{g, launch.LocalSize, len(own.CPUs) > 0}, launch.LocalRank+1)
	me := max(launch.LocalRank, 0)
	if err := picture.refusals[me]; err != nil {
		return aboutRank(name, *at, err)
	}
	// Where it is known that a later rank will be refused, nobody starts.
	if last := launch.LocalSize - 1; last > me && picture.refusals[last] != nil {
		return fmt.Errorf("local %w", aboutRank(last, *at, picture.refusals[last]))
	}
	node := at.Node
	*at = picture.ranks[me]
	at.Node, at.LocalRank, at.LocalSize = node, launch.LocalRank, launch.LocalSize
	if len(own.CPUs) > 0 {
		at.CPUs = own.CPUs
	}
	return nil
}

// givenOne tells whether the launcher has already chosen for this rank. What it gave the others cannot be known.
func (g *group) givenOne() bool {
	_, masked := g.env[MaskVar]
	return g.keep != "" || masked && len(g.Units) == 1 && g.Surplus != config.Host && g.Map == nil
}

// imagine places at least the first atLeast ranks of a node.
func (e *early) imagine(own Rank, on premise, atLeast int) *imagined {
	if known := e.imagined[on]; known != nil && len(known.ranks) >= atLeast {
		return known
	}
	size := cmp.Or(on.localSize, 2*max(atLeast, 1))
	job := &Job{Nodes: e.job.Nodes[own.Node : own.Node+1], Ranks: make([]Rank, size)}
	if size == 1 {
		job.Ranks[0].CPUs = own.CPUs
	}
	p := newPlanner(job)
	p.views[0], p.lastShared = e.views[own.Node], e.lastShared
	p.profiles[""] = on.group.profile
	g, _ := p.groupOf(Rank{})
	if on.pinned && size > 1 {
		// The others' CPUs are unknown, so every rank must follow one order, or two would take one GPU while another idles.
		// Launchers pin ranks to NUMA nodes in rising order.
		slices.SortStableFunc(g.places, func(a, b *place) int { return cmp.Compare(a.unit.NUMA, b.unit.NUMA) })
	}
	everyone, groups := p.numberRanks()[0], slices.Repeat([]*group{g}, size)

	picture := &imagined{ranks: p.plan.Ranks}
	var given Placement
	if g.givenOne() {
		picture.refusals = slices.Repeat(p.seatRanks(groups[:1]), size)
		given, picture.ranks[0].Unit = picture.ranks[0], nil
	} else {
		picture.refusals = p.seatRanks(groups)
	}
	if on.localSize > 0 && !on.pinned {
		p.shareCPUs(everyone, groups)
	}
	for i := range picture.ranks {
		at := &picture.ranks[i]
		if g.givenOne() {
			at.Unit, at.CUDA, at.Reason = given.Unit, given.CUDA, given.Reason
		}
		if len(at.CPUs) == 0 {
			at.CPUs = p.views[0].cpus
		}
	}
	e.warn(p.plan.Warnings...)
	e.imagined[on] = picture
	return picture
}

// warnOfCrowds tells a dry run what the gather at init would find.
func (e *early) warnOfCrowds() {
	for rank, at := range e.plan.Ranks {
		if at.Unit == nil {
			continue
		}
		s := e.seats[seatKey{at.Node.BootID, at.Unit.UUID}]
		if s.load++; s.load-1 == s.capacity {
			e.warn(fmt.Sprintf("rank %d also takes %v on %s, which has room for %d", rank, at.Unit, at.Node.Hostname, s.capacity))
		}
	}
}
