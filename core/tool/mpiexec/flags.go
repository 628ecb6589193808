package mpiexec

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/config"
)

// A flag is one row of the table. Its names are separated by blanks.
type flag struct {
	names  string
	values int
	// assigns lets NAME=VALUE stand for two values.
	assigns bool
	// apply is nil for the flags that have nothing to do here. None of those changes where ranks run.
	apply action
	help  string
}

type action func(p *parser, values []string) error

// set makes an action that cannot fail.
func set(change func(p *parser, values []string)) action {
	return func(p *parser, values []string) error {
		change(p, values)
		return nil
	}
}

// withValue makes the action of a flag that takes one value.
func withValue(read func(p *parser, value string) error) action {
	return func(p *parser, values []string) error { return read(p, values[0]) }
}

// means makes the action of a flag that is an older spelling. The flag's value, if it has one, stands for %s.
func means(read func(p *parser, policy string) error, policy string) action {
	return func(p *parser, values []string) error {
		return read(p, strings.ReplaceAll(policy, "%s", strings.Join(values, "")))
	}
}

var flags = []flag{
	{
		names: "n np c", values: 1, help: "N: the number of ranks; by default the scheduler's, or one for each core",
		apply: func(p *parser, v []string) error { return positive(ranksAre, v[0], &p.program.Ranks) },
	},
	{
		names: "ppn npernode N perhost", values: 1, help: "N: the same, if -n is missing",
		apply: func(p *parser, v []string) error { return positive(ranksAre, v[0], &p.perNode) },
	},
	{
		names: "x", values: 1, help: "NAME[=VALUE]: a variable for every rank or, after a colon, for one program",
		apply: set((*parser).export),
	},
	{
		names: "env", values: 2, assigns: true, help: "NAME VALUE: a variable for one program",
		apply: set(func(p *parser, v []string) { assign(p.program.Env, v) }),
	},
	{
		names: "genv", values: 2, assigns: true, help: "NAME VALUE: a variable for every rank",
		apply: set(func(p *parser, v []string) { assign(p.Env, v) }),
	},
	{
		names: "wdir wd", values: 1, help: "FOLDER: where a program runs",
		apply: set(func(p *parser, v []string) { p.program.Dir = v[0] }),
	},
	{
		names: "host hosts H", values: 1, help: "LIST: hosts, which must all be this one",
		apply: func(p *parser, v []string) error { return p.hosts(strings.Split(v[0], ",")) },
	},
	{names: "hostfile machinefile f", values: 1, help: "FILE: likewise", apply: withValue((*parser).hostFile)},
	{
		names: "map-by", values: 1, help: "slot, core, hwthread, numa, socket, node or ppr:N:socket; :PE=N adds cores",
		apply: withValue((*parser).mapBy),
	},
	{names: "bind-to", values: 1, help: "none, hwthread, core, numa or socket", apply: withValue((*parser).bindTo)},
	{
		names: "rank-by", values: 1, help: "ORDER: it must be that of --map-by",
		apply: set(func(p *parser, v []string) { p.rankedBy = strings.ToLower(strings.TrimSpace(v[0])) }),
	},
	{names: "cpu-set cpu-list", values: 1, help: "LIST: the cores to use, from 0", apply: withValue((*parser).cpuList)},
	{names: "cpus-per-proc cpus-per-rank", values: 1, help: "N: as PE=N", apply: withValue((*parser).setWidth)},
	{
		names: "npersocket", values: 1, help: "N: as --map-by ppr:N:socket",
		apply: means((*parser).mapBy, "ppr:%s:socket"),
	},
	{names: "bycore", help: "as --map-by core", apply: means((*parser).mapBy, "core")},
	{names: "bysocket", help: "as --map-by socket", apply: means((*parser).mapBy, "socket")},
	{names: "bynode byslot", help: "as --map-by node", apply: means((*parser).mapBy, "node")},
	{names: "bind-to-core", help: "as --bind-to core", apply: means((*parser).bindTo, "core")},
	{names: "bind-to-socket", help: "as --bind-to socket", apply: means((*parser).bindTo, "socket")},
	{
		names: "use-hwthread-cpus", help: "count each hardware thread as a core",
		apply: set(func(p *parser, _ []string) { p.Mapping.threadsAsCores = true }),
	},
	{
		names: "oversubscribe", help: "let PE=N give a core to several ranks; more ranks than cores need no flag",
		apply: set(func(p *parser, _ []string) { p.Mapping.overload = true }),
	},
	{
		names: "mca gmca prtemca pmixmca", values: 2, help: "NAME VALUE: ignored, unless it places ranks",
		apply: func(p *parser, v []string) error { return p.parameter(v[0], v[1]) },
	},
	{
		names: "timeout", values: 1, help: "SECONDS: end the job after this long; MPIEXEC_TIMEOUT does too",
		apply: set(func(p *parser, v []string) { p.timeout = &v[0] }),
	},
	{
		names: "no-bind", help: "leave every GPU and CPU to every rank, for a program that chooses for itself",
		apply: set(func(p *parser, _ []string) { p.NoBind = true }),
	},
	{
		names: "report-bindings display-map", help: "the same as --show",
		apply: set(func(p *parser, _ []string) { p.Env["RYK_SHOW"] = "on" }),
	},
	{
		names: "l label prepend-rank tag-output", help: "put the rank before each line of output",
		apply: set(func(p *parser, _ []string) { p.Label = true }),
	},
	{names: "h help", help: "this text", apply: set(func(p *parser, _ []string) { p.Help = true })},
	{names: "V version info", help: "the version", apply: set(func(p *parser, _ []string) { p.Version = true })},
	{names: "allow-run-as-root genvall envall q quiet v verbose print-all-exitcodes"},
	{names: "launcher bootstrap iface genvlist envlist prefix", values: 1},
}

// export serves -x. A name without a value needs nothing, since every rank gets the whole environment.
func (p *parser) export(values []string) {
	switch {
	case !strings.Contains(values[0], "="):
	case len(p.Programs) == 0:
		assign(p.Env, values)
	default:
		assign(p.program.Env, values)
	}
}

func assign(env config.Env, values []string) {
	name, value, _ := strings.Cut(strings.Join(values, "="), "=")
	env[name] = value
}

func findFlag(name string) (flag, bool) {
	for _, f := range flags {
		if slices.Contains(strings.Fields(f.names), name) {
			return f, true
		}
	}
	for _, setting := range config.Table {
		if setting.Flag() == name {
			return flagFor(setting), true
		}
	}
	return flag{}, false
}

func flagFor(setting config.Setting) flag {
	f := flag{values: 1}
	if setting.Switch {
		f.values = 0
	}
	f.apply = set(func(p *parser, values []string) {
		p.Env[setting.Name] = "on"
		if len(values) > 0 {
			p.Env[setting.Name] = values[0]
		}
	})
	return f
}

// Usage is the help text.
func Usage() string {
	var text strings.Builder
	var ignored []string
	text.WriteString("Usage: mpiexec [FLAGS] PROGRAM [ARGUMENTS] [: [FLAGS] PROGRAM ...]\n\n" +
		"Starts ranks on this machine, each bound to its GPU and CPUs. Every rank gets the whole environment.\n" +
		"Flags take one dash or two. The settings of rankyoke run --help are flags here too.\n\n")
	for _, f := range flags {
		names := "-" + strings.ReplaceAll(f.names, " ", " -")
		if f.apply == nil {
			ignored = append(ignored, "  "+names+"\n")
			continue
		}
		fmt.Fprintf(&text, "  %-38s %s\n", names, f.help)
	}
	return text.String() + "\nAccepted and ignored:\n" + strings.Join(ignored, "")
}
