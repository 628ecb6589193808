package bind

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
)

// planner holds what is worked out once and shared by many ranks.
type planner struct {
	job      *Job
	plan     Plan
	views    []view // by node
	seats    map[seatKey]*seat
	profiles map[string]*profile
	groups   map[groupKey]*group
	ordered  []*group

	lastShared *sharing
}

type view struct {
	units []*Unit
	cpus  cpuset.Set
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
	byExclusive
	bySurplus
	byMemory
)

// A profile is one environment's meaning.
type profile struct {
	config.Settings
	env config.Env // as before any binding
	// keep is the UUID or NoGPU that the ranks are already bound to, or empty.
	keep string
}

// A group is the ranks of one node with one profile. They are interchangeable, but for their CPUs.
type group struct {
	*profile
	node *Node
	View
	// places are the visible units that pass the rules, in the order of dealing.
	places []*place
	// dropped says why each other unit of the node is not among them.
	dropped []Rejection
}

type groupKey struct {
	node    int
	profile *profile
}

// A place is a unit as one group sees it.
type place struct {
	*seat
	group *group
	unit  *Unit
	cuda  int
	ranks []int // dealt here
}

func newPlanner(job *Job) *planner {
	return &planner{
		job: job, views: make([]view, len(job.Nodes)), lastShared: new(sharing),
		seats: map[seatKey]*seat{}, profiles: map[string]*profile{}, groups: map[groupKey]*group{},
	}
}

func (p *planner) warn(warnings ...string) {
	// The first few say all that there is to say.
	const most = 20
	for _, warning := range warnings {
		if warning != "" && len(p.plan.Warnings) < most && !slices.Contains(p.plan.Warnings, warning) {
			p.plan.Warnings = append(p.plan.Warnings, warning)
		}
	}
}

func (p *planner) profileOf(own config.Env) (*profile, error) {
	var key strings.Builder
	for _, name := range variables {
		if value, set := own[name]; set {
			key.WriteString(name + "=" + value + "\x00")
		}
	}
	if known := p.profiles[key.String()]; known != nil {
		return known, nil
	}
	env := p.job.Env.With(own)
	settings, err := config.Parse(env)
	if err != nil {
		return nil, err
	}
	made := &profile{Settings: settings}
	made.env, made.keep = Unbound(env, settings)
	p.profiles[key.String()] = made
	return made, nil
}

func (p *planner) groupOf(rank Rank) (*group, error) {
	profile, err := p.profileOf(rank.Env)
	if err != nil {
		return nil, err
	}
	if known := p.groups[groupKey{rank.Node, profile}]; known != nil {
		return known, nil
	}
	node, view := &p.job.Nodes[rank.Node], &p.views[rank.Node]
	if view.units == nil {
		if before := rank.Node - 1; before >= 0 && node.sameCPUs(&p.job.Nodes[before]) {
			view.cpus = p.views[before].cpus
		}
		if view.units = node.Units(); view.cpus == nil {
			view.cpus = node.cpus()
		}
	}
	g := &group{profile: profile, node: node, View: Visible(view.units, profile.env)}
	if g.Ambiguous {
		return nil, fault.New(abi.ErrOther, "%s=%s is ambiguous on %s: its GPUs are of different models, and CUDA numbers the fastest first",
			MaskVar, profile.env[MaskVar], node.Hostname).
			Fix("name the GPUs by UUID, set %s=PCI_BUS_ID, or give each GPU's cuda_ordinal in the job description", OrderVar)
	}
	p.warn(g.Warning)
	for _, unit := range view.units {
		if !slices.Contains(g.Units, unit) {
			g.dropped = append(g.dropped, Rejection{node, unit, -1, "it is outside " + MaskVar + "=" + profile.env[MaskVar]})
		}
	}
	for _, unit := range g.Units {
		p.admit(g, unit)
	}
	p.groups[groupKey{rank.Node, profile}] = g
	p.ordered = append(p.ordered, g)
	return g, nil
}

// admit gives a group a place on a unit, or the reason why not. Where groups differ, the strictest sets the capacity.
func (p *planner) admit(g *group, unit *Unit) {
	cuda := slices.Index(g.CUDA, unit)
	reason, free := "", unit.Free
	if unit.UUID == g.keep {
		// It passed when the rank was bound. Its holder may now be that very rank, under a pid from outside its container.
		free = unit.Memory
	} else if reason = unit.Unusable(g.Select, g.node.MPS); reason == "" && g.Memory > free {
		reason = fmt.Sprintf("it has %s of free memory, and RYK_MEMORY asks for %s", Size(free), Size(g.Memory))
	}
	if reason != "" {
		g.dropped = append(g.dropped, Rejection{g.node, unit, cuda, reason})
		return
	}
	s := p.seats[seatKey{g.node.BootID, unit.UUID}]
	if s == nil {
		s = &seat{capacity: math.MaxInt}
		p.seats[seatKey{g.node.BootID, unit.UUID}] = s
	}
	restrict := func(applies bool, capacity int, by limit) {
		if applies && capacity < s.capacity {
			s.capacity, s.limit = capacity, by
		}
	}
	s.need = max(s.need, g.Memory)
	restrict(unit.GPU.Mode == Exclusive && !g.node.MPS, 1, byExclusive)
	restrict(g.Surplus != config.Share, 1, bySurplus)
	restrict(s.need > 0, int(free/max(s.need, 1)), byMemory)
	here := &place{seat: s, group: g, unit: unit, cuda: cuda}
	s.places, g.places = append(s.places, here), append(g.places, here)
}

func (s *seat) hasRoom() bool { return s.load < s.capacity }

func (g *group) placeOf(uuid string) *place {
	for _, here := range g.places {
		if here.unit.UUID == uuid {
			return here
		}
	}
	return nil
}
