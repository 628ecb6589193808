// Package mpiexec reads the command lines that job scripts give to the other MPIs' launchers.
package mpiexec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
)

// Job is what a command line asks for.
type Job struct {
	Programs []Program
	// Env is for every rank, and holds the settings that were given as flags.
	Env                          config.Env
	Label, NoBind, Help, Version bool
}

// Program is one part of the colon form.
type Program struct {
	Ranks int
	Args  []string
	Dir   string
	Env   config.Env
}

// Site is what the parser needs to know of the machine.
type Site struct {
	Env      config.Env
	Hostname string
	Cores    int
	ReadFile func(string) ([]byte, error)
}

type parser struct {
	Job
	site    Site
	program Program
	// perNode and slots are numbers of ranks that stand in for -n.
	perNode, slots int
}

// Parse takes flags with one dash or two, and values after a blank or an equals sign.
func Parse(args []string, site Site) (Job, error) {
	p := parser{Job: Job{Env: config.Env{}}, site: site}
	for more := true; more; {
		p.program = Program{Env: config.Env{}}
		var err error
		for len(args) > 0 && strings.HasPrefix(args[0], "-") && args[0] != "--" && err == nil {
			args, err = p.flag(args[0], args[1:])
		}
		if err != nil || p.Help || p.Version {
			return p.Job, err
		}
		if len(args) > 0 && args[0] == "--" {
			args = args[1:]
		}
		end := slices.Index(args, ":")
		if p.program.Args, more = args, end >= 0; more {
			p.program.Args, args = args[:end], args[end+1:]
		}
		if len(p.program.Args) == 0 {
			return p.Job, fault.New(abi.ErrArg, "no program is named").Fix("the usage is mpiexec -n N PROGRAM [ARGUMENTS] [: -n M PROGRAM ...]")
		}
		if _, nameless := p.Env.With(p.program.Env)[""]; nameless {
			return p.Job, fault.New(abi.ErrArg, "-x, -env or -genv gives a value to a variable with no name").Fix("write NAME=VALUE; if the name comes from a variable, check that it is set")
		}
		p.Programs = append(p.Programs, p.program)
	}
	p.settle()
	return p.Job, nil
}

func (p *parser) settle() {
	alone := len(p.Programs) == 1
	if alone {
		p.Env = p.Env.With(p.Programs[0].Env)
		clear(p.Programs[0].Env)
	}
	allotted, _ := strconv.Atoi(strings.TrimSpace(cmp.Or(p.site.Env["SLURM_NTASKS"], p.site.Env["PBS_NP"])))
	for i := range p.Programs {
		if ranks := &p.Programs[i].Ranks; *ranks == 0 && alone {
			*ranks = cmp.Or(p.perNode, p.slots, max(allotted, 0), p.site.Cores)
		} else if *ranks == 0 {
			*ranks = 1
		}
	}
}

func (p *parser) flag(word string, rest []string) ([]string, error) {
	name, attached, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
	f, known := findFlag(name)
	if !known {
		return nil, fault.New(abi.ErrArg, "%s is not a flag of Rankyoke's mpiexec", word).Fix("leave it out, or see mpiexec --help")
	}
	if hasValue {
		rest = append([]string{attached}, rest...)
	}
	count := f.values
	if hasValue && count == 0 || f.assigns && len(rest) > 0 && strings.Contains(rest[0], "=") {
		count = 1
	}
	if len(rest) < count {
		return nil, fault.New(abi.ErrArg, "%s needs %s", word, fault.Count(count, "value")).Fix("see mpiexec --help")
	}
	if f.apply == nil {
		return rest[count:], nil
	}
	return rest[count:], f.apply(p, rest[:count])
}

func positive(text string, into *int) error {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < 1 {
		return fault.New(abi.ErrArg, "the number of ranks is %q", text).Fix("pass a whole number of 1 or more; if it comes from a variable, check that it is set")
	}
	*into = n
	return nil
}
