package bind

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
)

// A profile is one environment's meaning.
type profile struct {
	config.Settings
	env config.Env // as before any binding
	// keep is the binding that the ranks already have, or nil.
	keep *Record
	// threads is OMP_NUM_THREADS, and gpusPerTask what the scheduler gives each task. They are 0 if unstated.
	threads, gpusPerTask int
}

// A group is the ranks of one node with one profile. They are interchangeable, but for their CPUs.
type group struct {
	*profile
	node   *Node
	layout *layout
	// vendor is whose GPUs the ranks get, or nil if the node has none.
	vendor gpu.Vendor
	view   gpu.View
	// places are the visible units that pass the rules, in the order of dealing.
	places []*place
	// dropped says why each other unit of the node is not among them.
	dropped []Unused

	ranks   []int
	perRank int // units
}

type groupKey struct {
	node    int
	profile *profile
}

// A seat is a unit's occupancy. Containers on one machine are different nodes, but share its seats.
type seat struct {
	load, capacity int
	limit          limit
	need           uint64
	// places are the groups that may use it.
	places []*place
}

type seatKey struct{ bootID, uuid string }

// limit is what sets a seat's capacity.
type limit int

const (
	unlimited limit = iota
	byOrder
	byExclusive
	bySurplus
	byMemory
)

// A place is a unit as one group sees it.
type place struct {
	*seat
	group *group
	unit  *gpu.Unit
	index int   // in the group's places
	ranks []int // dealt here
}

// A hand is the places of one rank.
type hand []*place

// profileKey is the same for ranks whose own variables differ in nothing that Place reads.
func profileKey(own config.Env) string {
	var entries []string
	for name, value := range own {
		if slices.Contains(variables, name) {
			entries = append(entries, name+"="+value)
		}
	}
	slices.Sort(entries)
	return strings.Join(entries, "\x00")
}

func (p *planner) profileOf(own config.Env) (*profile, error) {
	key := profileKey(own)
	if known := p.profiles[key]; known != nil {
		return known, nil
	}
	env := p.job.Env.With(own)
	settings, err := config.Parse(env)
	if err != nil {
		return nil, err
	}
	made := &profile{Settings: settings, threads: threadsOf(env), gpusPerTask: gpusPerTask(env)}
	made.env, made.keep = Unbound(env, settings)
	p.profiles[key] = made
	return made, nil
}

func (p *planner) groupOf(rank Rank) (*group, error) {
	profile, err := p.profileOf(rank.Env)
	if err != nil {
		return nil, err
	}
	key := groupKey{node: rank.Node, profile: profile}
	if known := p.groups[key]; known != nil {
		return known, nil
	}
	facts := p.factsOf(rank.Node)
	g := &group{profile: profile, node: &p.job.Nodes[rank.Node], layout: facts.layout}
	g.vendor, g.view = Look(facts.units, profile.env, profile.Select)
	if err := g.view.Ambiguous; err != nil {
		return nil, fault.From(fmt.Errorf("on %s, %w", g.node.Hostname, err))
	}
	p.warn(g.view.Warning)
	for _, unit := range facts.units {
		if !slices.Contains(g.view.Units, unit) {
			g.drop(unit, g.whyHidden(unit))
		}
	}
	for _, unit := range g.view.Units {
		p.admit(g, unit)
	}
	p.groups[key] = g
	p.ordered = append(p.ordered, g)
	return g, nil
}

// Look picks the vendor whose GPUs a process is to use, and reads its mask. That is the first with a visible unit that
// the selection accepts, or else the first with any unit. With no units there is none, unless every mask is empty.
func Look(units []*gpu.Unit, env config.Env, selection config.Selection) (chosen gpu.Vendor, view gpu.View) {
	accepted := func(u *gpu.Unit) bool { return failedTest(u, selection) == "" }
	for _, vendor := range gpu.Vendors {
		own := gpu.Of(vendor, units)
		if len(own) == 0 {
			continue
		}
		seen := vendor.Visible(own, env)
		if slices.ContainsFunc(seen.Units, accepted) || seen.Ambiguous != nil {
			return vendor, seen
		}
		if chosen == nil {
			chosen, view = vendor, seen
		}
	}
	if chosen == nil && !slices.ContainsFunc(gpu.Vendors, func(v gpu.Vendor) bool { return !v.HidesAll(env) }) {
		chosen = gpu.Vendors[0]
	}
	return chosen, view
}

func failedTest(u *gpu.Unit, selection config.Selection) string {
	if len(selection) == 0 {
		return ""
	}
	capability, _ := config.ParseCapability(u.Card.CC)
	test, rejected := selection.Rejects(u.Card.Name, u.Memory, capability)
	switch {
	case !rejected:
		return ""
	case u.Card.CC == "":
		return fmt.Sprintf("it fails %v in RYK_SELECT (it has %s and no cc)", test, gpu.Size(u.Memory))
	}
	return fmt.Sprintf("it fails %v in RYK_SELECT (it has %s and cc %s)", test, gpu.Size(u.Memory), u.Card.CC)
}

func (g *group) whyHidden(unit *gpu.Unit) string {
	switch {
	case unit.Vendor != g.vendor:
		return fmt.Sprintf("it is %v's, and the ranks use %v's", unit.Vendor, g.vendor)
	case unit.Card.Mode == gpu.Lost:
		return unit.Unusable(false)
	}
	return "it is outside " + g.view.Mask
}

func (g *group) drop(unit *gpu.Unit, reason string) {
	g.dropped = append(g.dropped, g.unused(unit, reason))
}

func (g *group) unused(unit *gpu.Unit, reason string) Unused {
	return Unused{Node: g.node, Unit: unit, Number: g.numberOf(unit), Reason: reason}
}

// numberOf gives the unit's number in the runtime before binding, or -1.
func (g *group) numberOf(unit *gpu.Unit) int { return slices.Index(g.view.Numbered, unit) }

// objection says why the group cannot have a visible unit, or is empty.
func (g *group) objection(unit *gpu.Unit) string {
	if reason := unit.Unusable(g.node.MPS); reason != "" {
		return reason
	}
	if reason := failedTest(unit, g.Select); reason != "" {
		return reason
	}
	if unit.Memory > 0 && g.Memory > unit.Free {
		return fmt.Sprintf("it has %s of free memory, and RYK_MEMORY asks for %s", gpu.Size(unit.Free),
			gpu.Size(g.Memory))
	}
	return ""
}

// admit gives a group a place on a unit, or the reason why not. Where groups differ, the strictest sets the capacity.
func (p *planner) admit(g *group, unit *gpu.Unit) {
	free := unit.Free
	if g.keep != nil && slices.Contains(g.keep.UUIDs, unit.UUID) {
		// It passed when the rank was bound. Its holder may now be that very rank, under a pid from outside its
		// container.
		free = unit.Memory
	} else if reason := g.objection(unit); reason != "" {
		g.drop(unit, reason)
		return
	}
	key := seatKey{bootID: g.node.BootID, uuid: unit.UUID}
	s := p.seats[key]
	if s == nil {
		s = &seat{capacity: math.MaxInt}
		p.seats[key] = s
	}
	s.need = max(s.need, g.Memory)
	if g.Order {
		s.restrict(1, byOrder)
	}
	if unit.TakesOneProcess(g.node.MPS) {
		s.restrict(1, byExclusive)
	}
	if g.Surplus != config.Share {
		s.restrict(1, bySurplus)
	}
	if s.need > 0 && unit.Memory > 0 {
		s.restrict(int(free/s.need), byMemory)
	}
	here := &place{seat: s, group: g, unit: unit, index: len(g.places)}
	s.places = append(s.places, here)
	g.places = append(g.places, here)
}

func (s *seat) restrict(capacity int, by limit) {
	if capacity < s.capacity {
		s.capacity = capacity
		s.limit = by
	}
}

func (s *seat) hasRoom() bool { return s.load < s.capacity }

// unitsPerRank says how many units each of some ranks gets. The scheduler's figure is for its own tasks, and one task
// may be a launcher of many ranks. So it holds only as far as no rank has to share.
func (g *group) unitsPerRank(ranks int) int {
	switch {
	case g.GPUsPerRank > 0:
		return g.GPUsPerRank
	case g.Map != nil || g.Order:
		return 1
	}
	return max(min(g.gpusPerTask, len(g.places)/max(ranks, 1)), 1)
}

func (g *group) placeOf(uuid string) *place {
	for _, here := range g.places {
		if here.unit.UUID == uuid {
			return here
		}
	}
	return nil
}
