package bind

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
)

// PlaceEarly places each rank as it would place itself, from its own environment and its own node alone.
// A rank pictures its node full of ranks like itself, places them all, and takes the place of its local rank.
func PlaceEarly(job *Job) (*Plan, error) {
	e := &early{
		planner:  newPlanner(job),
		spots:    map[spotKey]spot{},
		pictures: make([]map[premise]*picture, len(job.Nodes)),
		siblings: make([]map[string]int, len(job.Nodes)),
	}
	hosts := e.numberRanks()
	unplaced := make([]int, len(job.Nodes))
	for _, r := range job.Ranks {
		unplaced[r.Node]++
	}
	for rank, r := range job.Ranks {
		if err := e.place(rank); err != nil {
			return nil, err
		}
		unplaced[r.Node]--
		if unplaced[r.Node] == 0 {
			e.forget(r.Node)
		}
	}
	for _, ranks := range hosts {
		e.warnOfThreads(ranks)
	}
	e.warnOfCrowds()
	e.chooseNICs()
	switch {
	case len(job.Ranks) > 1:
		e.noteUnused(e.plan.Ranks)
	case e.plan.Supposed != nil:
		e.noteUnused(slices.Concat(e.plan.Ranks, e.plan.Supposed))
	default:
		// One rank of an unknown number cannot tell what the others leave idle.
		e.noteUnused(e.plan.Ranks)
		e.plan.Idle = nil
	}
	return &e.plan, nil
}

type early struct {
	*planner
	spots map[spotKey]spot
	// pictures are by node.
	pictures []map[premise]*picture
	// siblings stands in for the claims in a dry run: by node and UUID, the pinned ranks that have been placed so far.
	siblings []map[string]int
}

// forget frees what only a node's own ranks need, which is most of the memory of a large dry run.
func (e *early) forget(node int) {
	e.pictures[node] = nil
	e.siblings[node] = nil
}

// premise is all that a rank's picture of its node depends on.
type premise struct {
	group   *group
	perRank int
	// size is the number of ranks to picture, which is a guess unless sizeKnown.
	size      int
	sizeKnown bool
	pinned    bool
}

// A picture is a node's ranks as one of them supposes them to be placed, as if none were pinned.
type picture struct {
	*planner
	group    *group
	refusals []error
	// arrangements are its deals for pinned ranks, as far as they have been asked for.
	arrangements map[arrangementKey]*arrangement
}

func (e *early) place(rank int) error {
	own := e.job.Ranks[rank]
	g, err := e.groupOf(own)
	if err != nil {
		return err
	}
	launch, err := reader{env: own.Env, shared: e.job.Env}.launched()
	if err != nil {
		return err
	}
	alone := len(e.job.Ranks) == 1
	name := rank
	if alone {
		name = max(launch.Rank, launch.LocalRank, 0)
	}
	if alone && launch.LocalRank < 0 && !launch.Several() {
		launch.LocalRank = 0
		launch.LocalSize = 1
	}
	on := premiseOf(g, launch, len(own.CPUs) > 0)
	if launch.LocalRank < 0 && on.needsLocalRank() {
		return onHost(name, g.node, fault.New(abi.ErrOther,
			"is one of several, but its launcher gives no local rank, so it cannot choose a GPU by itself").
			Fix("set RYK_LOCAL_RANK for each rank, or call ryk_bind after init"))
	}

	pictured, err := e.imagine(own.Node, on)
	if err != nil {
		return err
	}
	me := min(max(launch.LocalRank, 0), on.size-1)
	if err := pictured.refusals[me]; err != nil {
		return onHost(name, g.node, err)
	}
	// Where it is known that a later rank will be refused, nobody starts.
	if last := on.size - 1; on.sizeKnown && pictured.refusals[last] != nil {
		return fmt.Errorf("local %w", onHost(last, g.node, pictured.refusals[last]))
	}

	at := &e.plan.Ranks[rank]
	*at = pictured.plan.Ranks[me]
	supposed := pictured.plan.Ranks
	if on.pinned {
		at.CPUs = own.CPUs
		if pictured.hands[me] != nil && !on.given() {
			siblings := e.siblingsOn(own.Node)
			supposed = pictured.moveNear(at, on, launch, e.spotOf(g.layout, own.CPUs), siblings)
			for _, unit := range at.Units {
				siblings[unit.UUID]++
			}
		}
	}
	at.LocalRank = launch.LocalRank
	at.LocalSize = launch.LocalSize
	if alone && on.sizeKnown && !on.given() {
		e.plan.Supposed = supposed
	}
	return nil
}

func (e *early) siblingsOn(node int) map[string]int {
	if e.siblings[node] == nil {
		e.siblings[node] = map[string]int{}
		maps.Copy(e.siblings[node], e.job.Nodes[node].Siblings)
	}
	return e.siblings[node]
}

func premiseOf(g *group, launch Launch, pinned bool) premise {
	on := premise{group: g, size: launch.LocalSize, sizeKnown: launch.LocalSize > 0, pinned: pinned}
	on.perRank = g.unitsPerRank(launch.LocalSize)
	if launch.IsSlurm() {
		on.perRank = g.unitsPerRank(1) // each rank is one of the scheduler's tasks
	}
	switch {
	case on.given() && (pinned || !on.sizeKnown):
		// The others can change neither its GPUs nor its CPUs.
		on.size = 1
		on.sizeKnown = false
	case !on.sizeKnown:
		// Whole rounds are pictured, so that every rank of a round has the same picture.
		rounds := max(launch.LocalRank, 0)/on.round() + 1
		if !pinned {
			rounds = 1 << bits.Len(uint(rounds-1))
		}
		on.size = rounds * on.round()
	}
	return on
}

// round is how many ranks it takes to give every unit one.
func (on premise) round() int { return max(len(on.group.places)/on.perRank, 1) }

// given tells whether the launcher has already chosen for this rank. What it gave the others cannot be known.
func (on premise) given() bool {
	g := on.group
	exact := g.view.Mask != "" && len(g.view.Units) == on.perRank
	return g.keep != nil || exact && g.Surplus != config.Host && g.Map == nil && !g.Order
}

func (on premise) needsLocalRank() bool {
	return on.group.Map != nil || len(on.group.view.Units) > 0 && !on.given()
}

// imagine places the ranks of a premise, with a planner of their own.
func (e *early) imagine(node int, on premise) (*picture, error) {
	if known := e.pictures[node][on]; known != nil {
		return known, nil
	}
	p := newPlanner(&Job{Nodes: e.job.Nodes[node : node+1], Ranks: make([]Rank, on.size)})
	p.facts[0] = e.facts[node]
	p.profiles[""] = on.group.profile
	g, err := p.groupOf(Rank{})
	if err != nil {
		return nil, err
	}
	g.perRank = on.perRank
	g.ranks = p.numberRanks()[0]
	everyone := g.ranks
	for rank := range p.plan.Ranks {
		p.plan.Ranks[rank].group = g
	}

	made := &picture{planner: p, group: g}
	if on.given() {
		made.seatAllAlike()
	} else {
		made.refusals = p.seatRanks()
		made.orderOrRefuse()
	}
	if on.sizeKnown && !on.pinned {
		p.shareCPUs(everyone)
		p.warnOfThreads(everyone)
	}
	for rank := range p.plan.Ranks {
		if at := &p.plan.Ranks[rank]; len(at.CPUs) == 0 {
			at.CPUs = g.layout.allowed
		}
	}
	p.warnOfUnits(g)
	if on.sizeKnown {
		p.warnOfHidden(g, max(len(g.places), gpusOnNode(g.env)), on.size)
	}
	e.warn(p.plan.Warnings...)
	if e.pictures[node] == nil {
		e.pictures[node] = map[premise]*picture{}
	}
	e.pictures[node][on] = made
	return made, nil
}

// seatAllAlike seats one rank, and supposes that the launcher has done as well by the others.
func (pic *picture) seatAllAlike() {
	all := pic.plan.Ranks
	pic.plan.Ranks = all[:1]
	pic.group.ranks = pic.group.ranks[:1]
	pic.refusals = slices.Repeat(pic.seatRanks(), len(all))
	pic.hands = slices.Repeat(pic.hands, len(all))
	for rank := range all {
		all[rank] = all[0]
	}
	pic.plan.Ranks = all
}

func (pic *picture) orderOrRefuse() {
	if !pic.group.Order {
		return
	}
	for rank := range pic.plan.Ranks {
		pic.refusals[rank] = cmp.Or(pic.refusals[rank], pic.showOwnInOrder(&pic.plan.Ranks[rank], pic.group.ranks))
	}
}

// warnOfCrowds tells a dry run what the gather at init would find.
func (e *early) warnOfCrowds() {
	for rank := range e.plan.Ranks {
		at := &e.plan.Ranks[rank]
		for _, unit := range at.Units {
			s := e.seats[seatKey{bootID: at.Node.BootID, uuid: unit.UUID}]
			if s.load == s.capacity {
				e.warnf("rank %d also takes %v on %s, which has room for %d", rank, unit, at.Node.Hostname, s.capacity)
			}
			s.load++
		}
	}
}
