// Package mpiexec reads the command lines that job scripts give to the other MPIs' launchers.
//
//	mpiexec.go  the parser, and the job that it yields
//	flags.go    a row for each flag, and the help
//	hosts.go    host lists and host files
//	policy.go   the values of --map-by, --bind-to and their like
//	mapping.go  the CPUs that those give to each rank
package mpiexec

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/place/machine"
)

// Job is what a command line asks for.
type Job struct {
	Programs []Program
	// Env is for every rank, and holds the settings that were given as flags.
	Env     config.Env
	Mapping Mapping
	// Timeout is 0 if there is no limit.
	Timeout                      time.Duration
	Label, NoBind, Help, Version bool
}

// Size counts the ranks of all the programs.
func (j *Job) Size() (ranks int) {
	for _, program := range j.Programs {
		ranks += program.Ranks
	}
	return ranks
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
	// Topology is asked only if a flag speaks of CPUs.
	Topology func() machine.Topology
	ReadFile func(string) ([]byte, error)
}

type parser struct {
	Job
	site    Site
	program Program
	// perNode and slots are numbers of ranks that stand in for -n.
	perNode, slots int
	timeout        *string
	rankedBy       string
	// firstMapping is that of the first program, which the others must share.
	firstMapping Mapping
}

// Parse takes flags with one dash or two, and values after a blank or an equals sign.
func Parse(args []string, site Site) (Job, error) {
	p := parser{Job: Job{Env: config.Env{}}, site: site}
	for {
		p.program = Program{Env: config.Env{}}
		words, err := p.flags(args)
		if err != nil || p.Help || p.Version {
			return p.Job, err
		}
		colon := slices.Index(words, ":")
		if colon < 0 {
			colon = len(words)
		}
		if err := p.addProgram(words[:colon]); err != nil {
			return p.Job, err
		}
		if colon == len(words) {
			break
		}
		args = words[colon+1:]
	}
	err := p.finish()
	return p.Job, err
}

// flags applies the flags with which some words start, and returns the rest.
func (p *parser) flags(words []string) (rest []string, err error) {
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		if words[0] == "--" {
			return words[1:], nil
		}
		words, err = p.flag(words[0], words[1:])
		if err != nil {
			return nil, err
		}
	}
	return words, nil
}

func (p *parser) flag(word string, rest []string) ([]string, error) {
	name, attached, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
	f, known := findFlag(name)
	if !known {
		return nil, fault.New(abi.ErrArg, "%s is not a flag of Rankyoke's mpiexec", word).
			Fix("leave it out, or see mpiexec --help")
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
	err := f.apply(p, rest[:count])
	return rest[count:], err
}

func (p *parser) addProgram(args []string) error {
	if len(args) == 0 {
		return fault.New(abi.ErrArg, "no program is named").
			Fix("the usage is mpiexec -n N PROGRAM [ARGUMENTS] [: -n M PROGRAM ...]")
	}
	if _, nameless := p.Env.With(p.program.Env)[""]; nameless {
		return fault.New(abi.ErrArg, "-x, -env or -genv gives a value to a variable with no name").
			Fix("write NAME=VALUE; if the name comes from a variable, check that it is set")
	}
	if len(p.Programs) > 0 && !reflect.DeepEqual(p.Mapping, p.firstMapping) {
		return cannotObey("a mapping after a colon, for", args[0], "one mapping, before the first program")
	}
	p.firstMapping = p.Mapping
	p.program.Args = args
	p.Programs = append(p.Programs, p.program)
	return nil
}

// finish works out what depends on several flags.
func (p *parser) finish() error {
	if p.Mapping.isStated() {
		if err := p.Mapping.fit(p.site.Topology()); err != nil {
			return err
		}
	}
	ranks := 1
	if len(p.Programs) == 1 {
		p.Env = p.Env.With(p.Programs[0].Env)
		clear(p.Programs[0].Env)
		ranks = p.defaultRanks()
	}
	for i := range p.Programs {
		p.Programs[i].Ranks = cmp.Or(p.Programs[i].Ranks, ranks)
	}
	if err := p.checkRanking(); err != nil {
		return err
	}
	return p.readTimeout()
}

func (p *parser) defaultRanks() int {
	allotted, _ := strconv.Atoi(strings.TrimSpace(cmp.Or(p.site.Env["SLURM_NTASKS"], p.site.Env["PBS_NP"])))
	allotted = min(max(allotted, 0), mostRanks)
	if p.Mapping.perPart > 0 {
		return min(p.Mapping.places(), mostRanks)
	}
	return cmp.Or(p.perNode, p.slots, allotted, p.Mapping.places(), p.site.Cores)
}

func (p *parser) readTimeout() (err error) {
	name := "MPIEXEC_TIMEOUT"
	text := strings.TrimSpace(p.site.Env[name])
	if p.timeout != nil {
		name = "--timeout"
		text = strings.TrimSpace(*p.timeout)
	}
	// Hydra's scripts turn the limit off with -1.
	if text == "-1" || text == "" && p.timeout == nil {
		return nil
	}
	p.Timeout, err = config.ParseSecondsOrOff(text)
	if err != nil {
		return fault.New(abi.ErrArg, "%s is %q: %v", name, text, err).
			Fix("give seconds, a time such as 10m, or 0 for none")
	}
	return nil
}

const (
	ranksAre = "the number of ranks"
	// mostRanks is far more than can be started, and keeps sums and products from overflowing.
	mostRanks = 1 << 30
)

func positive(what, text string, into *int) error {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < 1 || n > mostRanks {
		return fault.New(abi.ErrArg, "%s is %q", what, text).
			Fix("pass a whole number of 1 or more; if it comes from a variable, check that it is set")
	}
	*into = n
	return nil
}
