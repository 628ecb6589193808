package bind

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
)

func keepBinding(at *Placement) error {
	g := at.group
	if len(g.keep.UUIDs) == 0 {
		at.Reason = "already bound to the host"
		return nil
	}
	var held hand
	for _, uuid := range g.keep.UUIDs {
		here := g.placeOf(uuid)
		if here == nil || !here.hasRoom() {
			return g.refusal(fmt.Sprintf("is already bound to %s, which cannot take it", uuid), g.places).
				Fix("the ranks were bound one by one; give each its own GPU, or bind with ryk_bind alone")
		}
		here.load++
		held = append(held, here)
	}
	at.assign(held, "already bound")
	return nil
}

// warnOfClash notices ranks that bound early and landed unevenly.
func (p *planner) warnOfClash(g *group) {
	if g.keep == nil || len(g.keep.UUIDs) == 0 || g.Map != nil {
		return
	}
	here := g.placeOf(g.keep.UUIDs[0])
	for _, other := range g.places {
		if here == nil || !other.hasRoom() || other.load+2 > here.load {
			continue
		}
		clash := fmt.Sprintf("on %s, %d ranks were bound to %v while %v has %d; "+
			"check the masks and local ranks that the launcher gives",
			g.node.Hostname, here.load, here.unit, other.unit, other.load)
		if !slices.Contains(p.plan.Clashes, clash) {
			p.plan.Clashes = append(p.plan.Clashes, clash)
		}
		return
	}
}

// followMap gives a rank its entries of RYK_MAP: one, or as many as RYK_GPUS_PER_RANK.
func (p *planner) followMap(at *Placement) error {
	g := at.group
	if mapped := len(g.Map) / g.perRank; at.LocalRank >= mapped {
		return fault.New(abi.ErrArg, "is local rank %d, but RYK_MAP ends at local rank %d", at.LocalRank, mapped-1).
			Fix("give RYK_MAP %s for every rank on a node; none means the host", fault.Count(g.perRank, "GPU"))
	}
	var held hand
	for _, entry := range g.Map[at.LocalRank*g.perRank:][:g.perRank] {
		if entry.None() {
			continue
		}
		here, err := g.mapped(entry)
		switch {
		case err != nil:
			return err
		case slices.Contains(held, here):
			return fault.New(abi.ErrArg, "is given %v twice by RYK_MAP", here.unit).
				Fix("name each of a rank's GPUs once")
		case !here.hasRoom():
			return p.leaveOver(at, []*place{here})
		}
		held = append(held, here)
	}
	if held == nil {
		at.Reason = "RYK_MAP gives it none"
		return nil
	}
	for _, here := range held {
		here.load++
	}
	at.assign(held, "named by RYK_MAP")
	return nil
}

func (g *group) mapped(entry config.MapEntry) (*place, error) {
	visible := g.view.Units
	unit := gpu.WithPrefix(visible, entry.UUID)
	if entry.Position >= 0 && entry.Position < len(visible) {
		unit = visible[entry.Position]
	}
	if unit == nil {
		var list strings.Builder
		for position, unit := range visible {
			fmt.Fprintf(&list, "\n%d: %v %s", position, unit, unit.UUID)
		}
		return nil, fault.New(abi.ErrArg, "is given %v by RYK_MAP, which does not name one of the %s that it sees%s",
			entry, fault.Count(len(visible), "GPU"), list.String()).
			Fix("count the visible GPUs from 0, or give a whole UUID")
	}
	if here := g.placeOf(unit.UUID); here != nil {
		return here, nil
	}
	i := slices.IndexFunc(g.dropped, func(u Unused) bool { return u.Unit == unit })
	return nil, fault.New(abi.ErrOther, "is given %v by RYK_MAP, but %s", unit, g.dropped[i].Reason).
		Fix("map it to another GPU, or to none")
}
