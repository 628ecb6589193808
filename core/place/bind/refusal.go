package bind

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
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
	if text := g.demands(); text != "" {
		what += " with " + text
	}
	err := g.refusal(what, n.tried)
	limitedBy := func(l limit) bool {
		return slices.ContainsFunc(n.tried, func(here *place) bool { return here.limit == l })
	}
	const orHost = "or set RYK_SURPLUS=host to run such ranks on the CPU"
	switch {
	case limitedBy(byExclusive):
		return err.Fix("run one rank for each GPU, start MPS, %s", orHost)
	case limitedBy(byMemory):
		return err.Fix("run fewer ranks on this node, lower RYK_MEMORY, %s", orHost)
	case limitedBy(bySurplus):
		return err.Fix("run one rank for each GPU, set RYK_SURPLUS=share, %s", orHost)
	}
	return err.Fix("ask the scheduler for a suitable GPU, change what is asked for, %s", orHost)
}

// demands lists the settings that narrow the choice.
func (g *group) demands() string {
	var set []string
	for _, name := range []string{"RYK_SELECT", "RYK_MEMORY", "RYK_MAP"} {
		if value := strings.TrimSpace(g.env[name]); value != "" {
			set = append(set, name+"="+value)
		}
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
	for _, r := range g.dropped {
		lines = append(lines, fmt.Sprintf("%v: %s", r.Unit, r.Reason))
	}
	if len(lines) == 1 {
		lines = append(lines, "the node has no NVIDIA GPU, or no driver for it")
	}
	return fault.New(abi.ErrOther, "%s", strings.Join(lines, "\n"))
}

func (here *place) occupancy() string {
	text := "it has " + fault.Count(here.load, "rank")
	switch here.limit {
	case byExclusive:
		text += ", and takes one because it is in exclusive-process mode without MPS"
	case bySurplus:
		text += ", and takes one because RYK_SURPLUS is not share"
	case byMemory:
		text += fmt.Sprintf(", and its %s of free memory fit %d of %s", Size(here.unit.Free), here.capacity, Size(here.need))
	}
	return text
}
