package mpiexec

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/config"
)

type flag struct {
	names  string
	values int
	// assigns lets NAME=VALUE stand for two values.
	assigns bool
	// apply is nil for the flags that have nothing to do here.
	apply func(p *parser, values []string) error
	help  string
}

func set(change func(p *parser, values []string)) func(*parser, []string) error {
	return func(p *parser, values []string) error {
		change(p, values)
		return nil
	}
}

var flags = []flag{
	{names: "n np c", values: 1, help: "N: the number of ranks; by default the scheduler's, or one for each core",
		apply: func(p *parser, v []string) error { return positive(v[0], &p.program.Ranks) }},
	{names: "ppn npernode N perhost", values: 1, help: "N: the same, if -n is missing",
		apply: func(p *parser, v []string) error { return positive(v[0], &p.perNode) }},
	{names: "x", values: 1, help: "NAME[=VALUE]: a variable for every rank or, after a colon, for one program", apply: set(func(p *parser, v []string) {
		if name, value, ok := strings.Cut(v[0], "="); ok && len(p.Programs) == 0 {
			p.Env[name] = value
		} else if ok {
			p.program.Env[name] = value
		}
	})},
	{names: "env", values: 2, assigns: true, help: "NAME VALUE: a variable for one program", apply: set(func(p *parser, v []string) { assign(p.program.Env, v) })},
	{names: "genv", values: 2, assigns: true, help: "NAME VALUE: a variable for every rank", apply: set(func(p *parser, v []string) { assign(p.Env, v) })},
	{names: "wdir wd", values: 1, help: "FOLDER: where a program runs", apply: set(func(p *parser, v []string) { p.program.Dir = v[0] })},
	{names: "host hosts H", values: 1, help: "LIST: hosts, which must all be this one", apply: func(p *parser, v []string) error { return p.hosts(strings.Split(v[0], ",")) }},
	{names: "hostfile machinefile f", values: 1, help: "FILE: likewise", apply: (*parser).hostFile},
	{names: "map-by", values: 1, help: "POLICY: only ppr:N:node counts, as -ppn N", apply: func(p *parser, v []string) error {
		if parts := strings.Split(strings.ToLower(v[0]), ":"); len(parts) > 2 && parts[0] == "ppr" && parts[2] == "node" {
			return positive(parts[1], &p.perNode)
		}
		return nil
	}},
	{names: "bind-to", values: 1, help: "POLICY: only none counts, as --pin off", apply: set(func(p *parser, v []string) {
		if strings.EqualFold(v[0], "none") {
			p.Env["RYK_PIN"] = "off"
		}
	})},
	{names: "no-bind", help: "leave every GPU and CPU to every rank, for a program that chooses for itself", apply: set(func(p *parser, _ []string) { p.NoBind = true })},
	{names: "report-bindings display-map", help: "the same as --show", apply: set(func(p *parser, _ []string) { p.Env["RYK_SHOW"] = "on" })},
	{names: "l label prepend-rank tag-output", help: "put the rank before each line of output", apply: set(func(p *parser, _ []string) { p.Label = true })},
	{names: "h help", help: "this text", apply: set(func(p *parser, _ []string) { p.Help = true })},
	{names: "V version info", help: "the version", apply: set(func(p *parser, _ []string) { p.Version = true })},
	{names: "oversubscribe allow-run-as-root use-hwthread-cpus genvall envall q quiet v verbose bind-to-core bynode byslot bycore print-all-exitcodes"},
	{names: "rank-by launcher bootstrap iface genvlist envlist prefix cpus-per-proc cpus-per-rank", values: 1},
	{names: "mca gmca prtemca pmixmca", values: 2},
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
	for _, s := range config.Table {
		if s.Flag() == name {
			f := flag{values: 1, apply: set(func(p *parser, v []string) { p.Env[s.Name] = append(slices.Clip(v), "on")[0] })}
			if s.Switch {
				f.values = 0
			}
			return f, true
		}
	}
	return flag{}, false
}

// Usage is the help text.
func Usage() string {
	var text strings.Builder
	var ignored []string
	text.WriteString("Usage: mpiexec [FLAGS] PROGRAM [ARGUMENTS] [: [FLAGS] PROGRAM ...]\n\n" +
		"Starts ranks on this machine, each bound to its GPU and CPUs. Every rank gets the whole environment.\n" +
		"Flags take one dash or two. The settings of rankyoke run --help are flags here too.\n\n")
	for _, f := range flags {
		if names := "-" + strings.ReplaceAll(f.names, " ", " -"); f.apply != nil {
			fmt.Fprintf(&text, "  %-38s %s\n", names, f.help)
		} else {
			ignored = append(ignored, "  "+names+"\n")
		}
	}
	return text.String() + "\nAccepted and ignored:\n" + strings.Join(ignored, "")
}
