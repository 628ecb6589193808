package mpiexec

import (
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/lazy"
)

// levels has the words of Open MPI and of Hydra.
var levels = map[string]level{
	"hwthread": thread, "core": core, "numa": numa, "socket": socket, "package": socket,
	"node": node, "slot": node, "board": node, "machine": node,
}

func policyParts(policy string) []string {
	return strings.FieldsFunc(strings.ToLower(policy), func(c rune) bool { return c == ':' || c == ',' || c == ' ' })
}

func cannotObey(flag, value, forms string) error {
	return fault.New(abi.ErrArg, "%s %q changes where ranks run, and Rankyoke's mpiexec cannot obey it", flag, value).
		Fix("use %s; or leave it out, and each rank gets cores near its GPU", forms)
}

// mapBy reads LEVEL or ppr:N:LEVEL, and then modifiers.
func (p *parser) mapBy(policy string) error {
	refusal := cannotObey("--map-by", policy, "slot, core, hwthread, numa, socket or node, or ppr:N:socket, with :PE=N")
	parts := policyParts(policy)
	if len(parts) > 2 && parts[0] == "ppr" {
		if err := positive("the number in ppr", parts[1], &p.Mapping.perPart); err != nil {
			return err
		}
		parts = parts[2:]
	}
	if len(parts) == 0 || parts[0] == "ppr" {
		return refusal
	}
	if by, known := levels[parts[0]]; known {
		p.Mapping.mapBy = by
		parts = parts[1:]
	} else if p.Mapping.perPart > 0 {
		return refusal
	}
	return p.modifiers(parts, refusal)
}

// bindTo reads LEVEL or none, and then modifiers.
func (p *parser) bindTo(policy string) error {
	refusal := cannotObey("--bind-to", policy, "none, hwthread, core, numa or socket")
	parts := policyParts(policy)
	switch {
	case len(parts) == 0:
		return refusal
	case parts[0] == string(nothing):
		p.Mapping.bindTo = nothing
		p.Env["RYK_PIN"] = "off"
	case levels[parts[0]] == unstated || parts[0] == "slot":
		return refusal
	default:
		p.Mapping.bindTo = levels[parts[0]]
	}
	// Hydra's core:4 gives each rank four cores.
	if len(parts) == 2 && digits().MatchString(parts[1]) && (p.Mapping.bindTo == core || p.Mapping.bindTo == thread) {
		return p.setWidth(parts[1])
	}
	return p.modifiers(parts[1:], refusal)
}

var digits = lazy.Regexp(`^\d+$`)

func (p *parser) modifiers(words []string, refusal error) error {
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		switch name {
		case "pe":
			if err := p.setWidth(value); err != nil {
				return err
			}
		case "oversubscribe", "overload-allowed":
			p.Mapping.overload = true
		case "hwtcpus":
			p.Mapping.threadsAsCores = true
		case "report", "display":
			p.Env["RYK_SHOW"] = "on"
		case "span", "corecpus", "if-supported", "nooversubscribe", "inherit", "noinherit":
			// These change nothing on one machine.
		default:
			return refusal
		}
	}
	return nil
}

func (p *parser) setWidth(text string) error {
	return positive("the number of cores for a rank", text, &p.Mapping.width)
}

// checkRanking accepts the orders in which ranks are numbered as they were mapped.
func (p *parser) checkRanking() error {
	m := &p.Mapping
	by, known := levels[p.rankedBy]
	inTurn := m.perPart == 0 && (m.mapBy == numa || m.mapBy == socket)
	sideBySide := p.rankedBy == "fill" || known && by != numa && by != socket
	if p.rankedBy == "" || p.rankedBy == "slot" || inTurn && by == m.mapBy || !inTurn && sideBySide {
		return nil
	}
	return cannotObey("--rank-by", p.rankedBy, "--map-by socket for the sockets in turn, or ppr:N:socket for blocks")
}

func (p *parser) cpuList(list string) (err error) {
	p.Mapping.only, err = cpuset.Parse(list)
	if err != nil || len(p.Mapping.only) == 0 {
		return cannotObey("--cpu-set", list, "a list of cores such as 0-3,8")
	}
	return nil
}

// placingParameter matches the MCA parameters of Open MPI 4 and 5 that decide where ranks run.
var placingParameter = lazy.Regexp(`^(rmaps|hwloc|orte_rankfile|.*_paffinity)`)

// parameter obeys or refuses an MCA parameter that places ranks. The others tune Open MPI itself.
func (p *parser) parameter(name, value string) error {
	switch name {
	case "rmaps_base_mapping_policy", "rmaps_default_mapping_policy":
		return p.mapBy(value)
	case "hwloc_base_binding_policy", "hwloc_default_binding_policy":
		return p.bindTo(value)
	case "rmaps_base_oversubscribe":
		p.Mapping.overload = true
		return nil
	}
	if placingParameter().MatchString(name) && !strings.HasSuffix(name, "_verbose") {
		return cannotObey("--mca", name, "--map-by and --bind-to")
	}
	return nil
}
