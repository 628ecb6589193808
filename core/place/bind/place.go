package bind

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
)

// Place places every rank of a job, knowing them all.
func Place(job *Job) (*Plan, error) {
	p := newPlanner(job)
	hosts := p.numberRanks()
	groups := make([]*group, len(job.Ranks))
	for rank := range groups {
		var err error
		if groups[rank], err = p.groupOf(job.Ranks[rank]); err != nil {
			return nil, err
		}
	}
	for rank, err := range p.seatRanks(groups) {
		if err != nil {
			return nil, aboutRank(job.name(rank), p.plan.Ranks[rank], err)
		}
	}
	for _, ranks := range hosts {
		p.shareCPUs(ranks, groups)
	}
	p.noteRejections()
	return &p.plan, nil
}

func (job *Job) name(rank int) int {
	if job.Names != nil {
		return job.Names[rank]
	}
	return rank
}

func aboutRank(rank int, at Placement, err error) error {
	return fmt.Errorf("rank %d on %s %w", rank, at.Node.Hostname, err)
}

// numberRanks gives each rank its place on its host, and lists each host's ranks.
func (p *planner) numberRanks() [][]int {
	type hostID struct{ hostname, bootID string }
	numbers := map[hostID]int{}
	var hosts [][]int
	p.plan.Ranks = make([]Placement, len(p.job.Ranks))
	for rank, r := range p.job.Ranks {
		node := &p.job.Nodes[r.Node]
		host, seen := numbers[hostID{node.Hostname, node.BootID}]
		if !seen {
			host, hosts = len(hosts), append(hosts, nil)
			numbers[hostID{node.Hostname, node.BootID}] = host
		}
		p.plan.Ranks[rank] = Placement{Node: node, LocalRank: len(hosts[host]), CUDA: -1, CPUs: r.CPUs}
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
func (p *planner) seatRanks(groups []*group) []error {
	refusals := make([]error, len(groups))
	for rank, g := range groups {
		switch {
		case g.keep != "":
			refusals[rank] = p.keepBinding(rank, g)
		case g.Map != nil:
			refusals[rank] = p.followMap(rank, g)
		}
	}
	for rank, g := range groups {
		if g.keep == "" && g.Map == nil && !deal(rank, g) {
			refusals[rank] = p.leaveOver(rank, g, g.places)
		}
	}
	for _, g := range p.ordered {
		p.bringNear(g)
		for _, here := range g.places {
			for _, rank := range here.ranks {
				p.assign(rank, here, p.whyDealt(rank, here))
			}
		}
		p.warnOfClash(g)
	}
	return refusals
}

func (p *planner) assign(rank int, here *place, reason string) {
	at := &p.plan.Ranks[rank]
	at.Unit, at.CUDA, at.Reason = here.unit, here.cuda, reason
}

func (p *planner) whyDealt(rank int, here *place) string {
	switch {
	case len(here.group.places) == 1:
		return "the only GPU that it can use"
	case p.isNear(rank, here):
		return "near the CPUs that it is pinned to"
	}
	return "dealt in turn"
}

func (p *planner) keepBinding(rank int, g *group) error {
	if g.keep == NoGPU {
		p.plan.Ranks[rank].Reason = "already bound to the host"
		return nil
	}
	here := g.placeOf(g.keep)
	if here == nil || !here.hasRoom() {
		return g.refusal(fmt.Sprintf("is already bound to %s, which cannot take it", g.keep), g.places).
			Fix("the ranks were bound without knowing of each other; give each its own GPU, or bind with ryk_bind alone")
	}
	here.load++
	p.assign(rank, here, "already bound")
	return nil
}

// warnOfClash notices ranks that bound early and landed unevenly.
func (p *planner) warnOfClash(g *group) {
	here := g.placeOf(g.keep)
	if here == nil || g.Map != nil {
		return
	}
	for _, other := range g.places {
		if other.hasRoom() && other.load+2 <= here.load {
			clash := fmt.Sprintf("on %s, %d ranks were bound to %v while %v has %d; check the masks and local ranks that the launcher gives",
				g.node.Hostname, here.load, here.unit, other.unit, other.load)
			if !slices.Contains(p.plan.Clashes, clash) {
				p.plan.Clashes = append(p.plan.Clashes, clash)
			}
			return
		}
	}
}

func (p *planner) followMap(rank int, g *group) error {
	at := &p.plan.Ranks[rank]
	if at.LocalRank >= len(g.Map) {
		return fault.New(abi.ErrArg, "is local rank %d, but RYK_MAP ends at local rank %d", at.LocalRank, len(g.Map)-1).
			Fix("give RYK_MAP an entry for every rank on a node; none means the host")
	}
	entry := g.Map[at.LocalRank]
	if entry.None() {
		at.Reason = "RYK_MAP gives it none"
		return nil
	}
	unit := withPrefix(g.Units, entry.UUID)
	if entry.Position >= 0 && entry.Position < len(g.Units) {
		unit = g.Units[entry.Position]
	}
	if unit == nil {
		var visible []string
		for position, unit := range g.Units {
			visible = append(visible, fmt.Sprintf("\n%d: %v %s", position, unit, unit.UUID))
		}
		return fault.New(abi.ErrArg, "is given %v by RYK_MAP, which does not name one of the %s that it sees%s",
			entry, fault.Count(len(g.Units), "GPU"), strings.Join(visible, "")).Fix("count the visible GPUs from 0, or give a whole UUID")
	}
	here := g.placeOf(unit.UUID)
	if here == nil {
		i := slices.IndexFunc(g.dropped, func(r Rejection) bool { return r.Unit == unit })
		return fault.New(abi.ErrOther, "is given %v by RYK_MAP, but %s", unit, g.dropped[i].Reason).Fix("map it to another GPU, or to none")
	}
	if !here.hasRoom() {
		return p.leaveOver(rank, g, []*place{here})
	}
	here.load++
	p.assign(rank, here, "named by RYK_MAP")
	return nil
}

// leaveOver puts a rank that found no room on the host, or refuses it.
func (p *planner) leaveOver(rank int, g *group, tried []*place) error {
	at := &p.plan.Ranks[rank]
	demanded := g.Select != nil || g.Memory > 0 || g.Surplus == config.Refuse
	switch {
	case len(g.Units) == 0 && (!demanded || g.Surplus == config.Host):
		at.Reason = "it sees no GPU"
	case g.Surplus == config.Host:
		if at.Reason = "no GPU is left, and RYK_SURPLUS=host"; len(g.places) == 0 && at.LocalRank == 0 {
			p.warn(fmt.Sprintf("no GPU on %s can be used, so its ranks run on the host: %v: %s", g.node.Hostname, g.dropped[0].Unit, g.dropped[0].Reason))
		}
	default:
		return noRoom{g, tried}
	}
	return nil
}

func (p *planner) noteRejections() {
	type key struct {
		unit   *Unit
		reason string
	}
	taken, noted := map[*Unit]bool{}, map[key]bool{}
	for _, at := range p.plan.Ranks {
		taken[at.Unit] = true
	}
	for _, g := range p.ordered {
		for _, r := range g.dropped {
			if !taken[r.Unit] && !noted[key{r.Unit, r.Reason}] {
				noted[key{r.Unit, r.Reason}] = true
				p.plan.Rejected = append(p.plan.Rejected, r)
			}
		}
	}
}
