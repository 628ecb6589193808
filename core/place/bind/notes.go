package bind

import (
	"fmt"
	"slices"

	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
)

// The first few warnings say all that there is to say.
const mostWarnings = 20

func (p *planner) warn(warnings ...string) {
	for _, warning := range warnings {
		if warning != "" && len(p.plan.Warnings) < mostWarnings && !slices.Contains(p.plan.Warnings, warning) {
			p.plan.Warnings = append(p.plan.Warnings, warning)
		}
	}
}

func (p *planner) warnf(format string, args ...any) {
	if len(p.plan.Warnings) < mostWarnings {
		p.warn(fmt.Sprintf(format, args...))
	}
}

// warnOfUnits tells of a lost unit, and of those that a group's ranks got although they are busy or of unknown size.
func (p *planner) warnOfUnits(g *group) {
	if g.keep != nil {
		return
	}
	host := g.node.Hostname
	for _, dropped := range g.dropped {
		if dropped.Unit.Card.Mode == gpu.Lost {
			p.warnf("the driver on %s has lost GPU %d, so the job goes without it; tell the administrator",
				host, dropped.Unit.SMI)
		}
	}
	for _, here := range g.places {
		if here.load == 0 {
			continue
		}
		if here.unit.Busy {
			p.warn(busyWarning(here.unit, host))
		}
		if here.unit.Memory == 0 && (g.Memory > 0 || g.Select.TestsMemory()) {
			p.warnf("%v on %s does not report its memory, so it is taken to have enough", here.unit, host)
		}
	}
}

func busyWarning(unit *gpu.Unit, host string) string {
	holder := ""
	if unit.HeldBy != 0 {
		holder = fmt.Sprintf(" (held by process %d)", unit.HeldBy)
	}
	return fmt.Sprintf("%v on %s is busy: this job shares it with another job%s, and both will be slower; "+
		"wait for it, or run fewer ranks", unit, host, holder)
}

// OwnWarnings are those that a rank which placed itself alone is to print. The first rank of a node speaks for all,
// except of the GPUs that it cannot know the others to have.
func (p *Plan) OwnWarnings() (warnings []string) {
	at := &p.Ranks[0]
	if at.LocalRank <= 0 {
		return p.Warnings
	}
	for _, unit := range at.Units {
		if unit.Busy && p.Supposed == nil && !at.Kept() {
			warnings = append(warnings, busyWarning(unit, at.Node.Hostname))
		}
	}
	return warnings
}

// warnOfHidden speaks up where somebody has given each rank several GPUs, and has not said that it is to use only one.
// A GPU that another rank has is not hidden from the job.
func (p *planner) warnOfHidden(g *group, given, ranks int) {
	stated := g.GPUsPerRank > 0 || g.perRank > 1 || g.Order || g.Select != nil
	allotted := g.view.Mask != "" || gpusOnNode(g.env) > 0
	if g.isDealt() && !stated && allotted && len(g.places) > 1 && given >= 2*ranks {
		p.warnf("on %s the job was given %d GPUs for %s, and a rank sees only one; "+
			"set RYK_GPUS_PER_RANK to %d if it drives several, or to 1 if not",
			g.node.Hostname, given, fault.Count(ranks, "rank"), given/ranks)
	}
}

func (g *group) idleUnits() (units int) {
	for _, here := range g.places {
		if here.load == 0 {
			units++
		}
	}
	return units
}

// noteUnused lists the units that none of these placements has.
func (p *planner) noteUnused(placements []Placement) {
	taken := make(map[seatKey]bool, len(p.seats))
	for i := range placements {
		for _, unit := range placements[i].Units {
			taken[seatKey{bootID: placements[i].Node.BootID, uuid: unit.UUID}] = true
		}
	}
	// Idle units go first, so that a unit which some group could have had is not also listed as rejected.
	isNew := func(g *group, unit *gpu.Unit) bool {
		key := seatKey{bootID: g.node.BootID, uuid: unit.UUID}
		listed := taken[key]
		taken[key] = true
		return !listed
	}
	for _, g := range p.ordered {
		for _, here := range g.places {
			if isNew(g, here.unit) {
				p.plan.Idle = append(p.plan.Idle, g.unused(here.unit, whyIdle(here.unit)))
			}
		}
	}
	for _, g := range p.ordered {
		for _, dropped := range g.dropped {
			if isNew(g, dropped.Unit) {
				p.plan.Rejected = append(p.plan.Rejected, dropped)
			}
		}
	}
}

func whyIdle(unit *gpu.Unit) string {
	if unit.Busy {
		return "another job has it"
	}
	return "it stays idle; RYK_GPUS_PER_RANK gives a rank several"
}
