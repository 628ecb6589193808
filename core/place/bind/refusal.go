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

// noRoom is the refusal of a rank that is left over. It is worded only if someone reads it.
type noRoom struct {
	group *group
	tried []*place
}

func (n noRoom) Error() string { return n.Unwrap().Error() }

func (n noRoom) Unwrap() error {
	g := n.group
	what := "has no GPU"
	if g.perRank > 1 {
		what = fmt.Sprintf("cannot have %d GPUs", g.perRank)
	}
	if text := g.demands(); text != "" {
		what += " with " + text
	}
	err := g.refusal(what, n.tried)
	const orHost = "or set RYK_SURPLUS=host to run such ranks on the CPU"
	switch {
	case g.perRank > max(len(g.places), 1):
		return err.Fix("ask the scheduler for more GPUs, lower RYK_GPUS_PER_RANK, %s", orHost)
	case n.limitedBy(byOrder) && g.view.Mask != "":
		return err.Fix("run one rank for each GPU, %s, %s", showEveryGPU, orHost)
	case n.limitedBy(byOrder):
		return err.Fix("run one rank for each GPU, %s", orHost)
	case n.limitedBy(byExclusive):
		return err.Fix("run one rank for each GPU, start MPS, %s", orHost)
	case n.limitedBy(byMemory):
		return err.Fix("run fewer ranks on this node, lower RYK_MEMORY, %s", orHost)
	case n.limitedBy(bySurplus):
		return err.Fix("run one rank for each GPU, set RYK_SURPLUS=share, %s", orHost)
	}
	return err.Fix("ask the scheduler for a suitable GPU, change what is asked for, %s", orHost)
}

func (n noRoom) limitedBy(l limit) bool {
	return slices.ContainsFunc(n.tried, func(here *place) bool { return here.limit == l })
}

// demands lists the settings that narrow the choice.
func (g *group) demands() string {
	var set []string
	for _, name := range []string{"RYK_SELECT", "RYK_MEMORY", "RYK_MAP", "RYK_GPUS_PER_RANK"} {
		if value := strings.TrimSpace(g.env[name]); value != "" {
			set = append(set, name+"="+value)
		}
	}
	if g.Order {
		set = append(set, "RYK_BIND=order")
	}
	if g.Surplus != config.Share {
		set = append(set, "RYK_SURPLUS="+string(g.Surplus))
	}
	return strings.Join(set, " and ")
}

// refusal follows a statement with the state of each unit.
func (g *group) refusal(what string, tried []*place) *fault.Error {
	lines := []string{what}
	for _, here := range tried {
		lines = append(lines, fmt.Sprintf("%v: %s", here.unit, here.occupancy()))
	}
	for _, dropped := range g.dropped {
		lines = append(lines, fmt.Sprintf("%v: %s", dropped.Unit, dropped.Reason))
	}
	if len(lines) == 1 {
		var kinds []string
		for _, vendor := range gpu.Vendors {
			kinds = append(kinds, fmt.Sprintf("no %v GPU", vendor))
		}
		lines = append(lines, "the node has "+strings.Join(kinds, " and ")+", or no driver, or its masks are empty")
	}
	return fault.New(abi.ErrOther, "%s", strings.Join(lines, "\n"))
}

func (here *place) occupancy() string {
	text := "it has " + fault.Count(here.load, "rank")
	switch here.limit {
	case byOrder:
		text += ", and ranks cannot share a GPU under RYK_BIND=order, since a mask may name it only once"
	case byExclusive:
		text += ", and takes one because it is in exclusive-process mode without MPS"
	case bySurplus:
		text += ", and takes one because RYK_SURPLUS is not share"
	case byMemory:
		text += fmt.Sprintf(", and its %s of free memory fit %d of %s",
			gpu.Size(here.unit.Free), here.capacity, gpu.Size(here.need))
	}
	return text
}
