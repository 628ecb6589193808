package bind

import (
	"fmt"

	"rankyoke/core/base/config"
	"rankyoke/core/gpu"
)

// Place places every rank of a job, knowing them all.
func Place(job *Job) (*Plan, error) {
	p := newPlanner(job)
	hosts := p.numberRanks()
	for rank, r := range job.Ranks {
		g, err := p.groupOf(r)
		if err != nil {
			return nil, err
		}
		g.ranks = append(g.ranks, rank)
		p.plan.Ranks[rank].group = g
	}
	for _, g := range p.ordered {
		g.perRank = g.unitsPerRank(len(g.ranks))
	}
	for rank, err := range p.seatRanks() {
		if err != nil {
			return nil, p.aboutRank(rank, err)
		}
	}
	for _, ranks := range hosts {
		if err := p.showInOrder(ranks); err != nil {
			return nil, err
		}
		p.shareCPUs(ranks)
		p.warnOfThreads(ranks)
	}
	for _, g := range p.ordered {
		p.warnOfUnits(g)
		p.warnOfHidden(g, g.idleUnits()+len(g.ranks), len(g.ranks))
	}
	p.chooseNICs()
	p.noteUnused(p.plan.Ranks)
	return &p.plan, nil
}

// planner holds what is worked out once and shared by many ranks.
type planner struct {
	job      *Job
	plan     Plan
	facts    []nodeFacts
	seats    map[seatKey]*seat
	profiles map[string]*profile
	groups   map[groupKey]*group
	ordered  []*group
	// hands are by rank, and nil for those that were not dealt any.
	hands []hand
}

type nodeFacts struct {
	units  []*gpu.Unit
	layout *layout
}

func newPlanner(job *Job) *planner {
	return &planner{
		job:      job,
		facts:    make([]nodeFacts, len(job.Nodes)),
		seats:    make(map[seatKey]*seat, job.countGPUs()),
		profiles: map[string]*profile{},
		groups:   make(map[groupKey]*group, len(job.Nodes)),
	}
}

func (p *planner) factsOf(index int) nodeFacts {
	facts := &p.facts[index]
	if facts.layout != nil {
		return *facts
	}
	node := &p.job.Nodes[index]
	facts.units = node.Units()
	if index > 0 && node.sameCPUs(&p.job.Nodes[index-1]) {
		facts.layout = p.facts[index-1].layout
	}
	if facts.layout == nil {
		facts.layout = newLayout(node)
	}
	return *facts
}

func (p *planner) aboutRank(rank int, err error) error {
	name := rank
	if p.job.Names != nil {
		name = p.job.Names[rank]
	}
	return onHost(name, p.plan.Ranks[rank].Node, err)
}

func onHost(rank int, node *Node, err error) error {
	return fmt.Errorf("rank %d on %s %w", rank, node.Hostname, err)
}

// numberRanks gives each rank its place on its host, and lists each host's ranks.
func (p *planner) numberRanks() [][]int {
	type hostID struct{ hostname, bootID string }
	numbers := make(map[hostID]int, len(p.job.Nodes))
	var hosts [][]int
	p.plan.Ranks = make([]Placement, len(p.job.Ranks))
	for rank, r := range p.job.Ranks {
		node := &p.job.Nodes[r.Node]
		id := hostID{hostname: node.Hostname, bootID: node.BootID}
		host, seen := numbers[id]
		if !seen {
			host = len(hosts)
			numbers[id] = host
			hosts = append(hosts, nil)
		}
		p.plan.Ranks[rank] = Placement{Node: node, LocalRank: len(hosts[host]), CPUs: r.CPUs}
		hosts[host] = append(hosts[host], rank)
	}
	for _, ranks := range hosts {
		for _, rank := range ranks {
			p.plan.Ranks[rank].LocalSize = len(ranks)
		}
	}
	return hosts
}

// seatRanks gives out the units, and returns each rank's refusal or nil. Ranks that have no choice go first.
func (p *planner) seatRanks() []error {
	refusals := make([]error, len(p.plan.Ranks))
	for rank := range p.plan.Ranks {
		at := &p.plan.Ranks[rank]
		switch {
		case at.group.keep != nil:
			refusals[rank] = keepBinding(at)
		case at.group.Map != nil:
			refusals[rank] = p.followMap(at)
		}
	}
	for rank := range p.plan.Ranks {
		at := &p.plan.Ranks[rank]
		if !at.group.isDealt() {
			continue
		}
		seated := deal(rank, at.group)
		if !seated {
			refusals[rank] = p.leaveOver(at, at.group.places)
		}
	}
	p.hands = make([]hand, len(p.plan.Ranks))
	for _, g := range p.ordered {
		p.settle(g)
		p.warnOfClash(g)
	}
	return refusals
}

func (g *group) isDealt() bool { return g.keep == nil && g.Map == nil }

// settle turns what a group was dealt into its ranks' placements.
func (p *planner) settle(g *group) {
	for _, here := range g.places {
		for _, rank := range here.ranks {
			p.hands[rank] = append(p.hands[rank], here)
		}
	}
	p.bringNear(g)
	for _, rank := range g.ranks {
		if held := p.hands[rank]; held != nil {
			at := &p.plan.Ranks[rank]
			at.assign(held, g.whyDealt(held, g.layout.touched(at.CPUs)))
		}
	}
}

func (p *Placement) assign(held hand, reason string) {
	p.Units = make([]*gpu.Unit, len(held))
	for i, here := range held {
		p.Units[i] = here.unit
	}
	p.Shown = p.Units
	p.Reason = reason
}

func (g *group) whyDealt(held hand, runsOn []int) string {
	reason := "dealt in turn"
	switch {
	case len(g.places) == 1:
		reason = "the only GPU that it can use"
	case len(g.places) == len(held):
		reason = "all the GPUs that it can use"
	case held.isNear(runsOn):
		reason = "near the CPUs that it is pinned to"
	case len(runsOn) > 0 && held[0].unit.NUMA >= 0:
		reason = "dealt in turn, as no near GPU is left"
	}
	if held[0].unit.Busy {
		reason += ", though another job has it"
	}
	return reason
}

// leaveOver puts a rank that found no room on the host, or refuses it.
func (p *planner) leaveOver(at *Placement, tried []*place) error {
	g := at.group
	demanded := g.Select != nil || g.Memory > 0 || g.GPUsPerRank > 0 || g.Surplus == config.Refuse
	switch {
	case len(g.view.Units) == 0 && (!demanded || g.Surplus == config.Host):
		at.Reason = "it sees no GPU"
	case g.Surplus == config.Host:
		at.Reason = "no GPU is left, and RYK_SURPLUS=host"
		if len(g.places) == 0 && at.LocalRank == 0 {
			p.warnf("no GPU on %s can be used, so its ranks run on the host: %v: %s",
				g.node.Hostname, g.dropped[0].Unit, g.dropped[0].Reason)
		}
	default:
		return noRoom{group: g, tried: tried}
	}
	return nil
}
