// Package config declares every RYK_ variable once. The table yields the parser, the flags, the help and the docs page.
package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Settings are the parsed values.
type Settings struct {
	Select  Selection
	Surplus Surplus
	Memory  uint64 // bytes that one rank needs, or 0
	Map     []MapEntry
	Pin     bool

	Show         bool
	ProbeTimeout time.Duration
	SingleCopy   bool

	Bind       bool
	Engine     Engine
	MPILibrary string
	TwoLevels  bool

	IPC, NCCL bool
	SiteCUDA  Choice

	Trace string

	Check Check
	Stall time.Duration
}

// Check says how the program's mistakes are treated.
type Check string

// The values of RYK_CHECK.
const (
	Lenient Check = "off"
	Usual   Check = "on"
	Strict  Check = "strict"
)

// Choice is a switch that the library can also set by itself.
type Choice string

// Its values.
const (
	Auto Choice = "auto"
	On   Choice = "on"
	Off  Choice = "off"
)

// Engine says what carries the messages.
type Engine string

// The values of RYK_ENGINE.
const (
	Automatic Engine = "auto"
	Embedded  Engine = "embedded"
	Site      Engine = "site"
)

// Placing names the settings that decide which GPU a rank gets.
var Placing = []string{"RYK_SELECT", "RYK_SURPLUS", "RYK_MEMORY", "RYK_MAP"}

// Surplus says what becomes of ranks beyond one for each GPU.
type Surplus string

// The values of RYK_SURPLUS.
const (
	Share  Surplus = "share"
	Host   Surplus = "host"
	Refuse Surplus = "error"
)

// Setting is one row of the table.
type Setting struct {
	Name    string
	Meaning string
	Forms   string
	Default string
	// Switch is true if the flag alone means "on".
	Switch bool
	parse  func(s *Settings, value string) error
}

// Flag is the setting's name on the command line.
func (s Setting) Flag() string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(s.Name, "RYK_")), "_", "-")
}

// Table lists the settings.
var Table = []Setting{
	{
		Name: "RYK_SELECT", Meaning: "which GPUs may be used",
		Forms: "tests joined by commas: name=K40 (part of the name), name!=K20, memory>=12GiB, cc>=3.5",
		parse: func(s *Settings, v string) (err error) { s.Select, err = parseSelection(v); return },
	},
	{
		Name: "RYK_SURPLUS", Meaning: "what becomes of ranks beyond one for each GPU", Forms: "share, host or error", Default: "share",
		parse: func(s *Settings, v string) (err error) { s.Surplus, err = oneOf(v, Share, Host, Refuse); return },
	},
	{
		Name: "RYK_MEMORY", Meaning: "the GPU memory that one rank needs", Forms: "a size with its unit, such as 6GiB or 500M",
		parse: func(s *Settings, v string) (err error) { s.Memory, err = parseSize(v); return },
	},
	{
		Name: "RYK_MAP", Meaning: "the GPU for each local rank",
		Forms: "a list such as 1,0,none of positions among the visible GPUs, UUIDs, or none",
		parse: func(s *Settings, v string) (err error) { s.Map, err = parseMap(v); return },
	},
	{
		Name: "RYK_PIN", Meaning: "whether rankyoke run and bind give ranks their own CPUs", Forms: "auto or off", Default: "auto",
		parse: func(s *Settings, v string) (err error) { s.Pin, err = parseSwitch(v); return },
	},
	{
		Name: "RYK_SHOW", Meaning: "whether binding prints the placements on standard error", Forms: "on or off", Default: "off", Switch: true,
		parse: func(s *Settings, v string) (err error) { s.Show, err = parseSwitch(v); return },
	},
	{
		Name: "RYK_PROBE_TIMEOUT", Meaning: "how long the GPU driver may take to answer", Forms: "seconds, or a time such as 2m", Default: "20",
		parse: func(s *Settings, v string) (err error) { s.ProbeTimeout, err = parseSeconds(v); return },
	},
	{
		Name: "RYK_SINGLE_COPY", Meaning: "whether large messages are read straight from the sender's memory", Forms: "auto or off", Default: "auto",
		parse: func(s *Settings, v string) (err error) { s.SingleCopy, err = parseSwitch(v); return },
	},
	{
		Name: "RYK_BIND", Meaning: "whether our launchers bind ranks, and MPI_Init does under the site's", Forms: "auto or off", Default: "auto",
		parse: func(s *Settings, v string) (err error) { s.Bind, err = parseSwitch(v); return },
	},
	{
		Name: "RYK_ENGINE", Meaning: "what carries the messages", Forms: "auto, embedded (or local) or site", Default: "auto",
		parse: func(s *Settings, v string) (err error) {
			if s.Engine, err = oneOf(v, Automatic, Embedded, "local", Site); s.Engine == "local" {
				s.Engine = Embedded
			}
			return err
		},
	},
	{
		Name: "RYK_MPI_LIBRARY", Meaning: "the site's MPI", Forms: "the path or name of its C library, such as libmpi.so.40",
		parse: func(s *Settings, v string) error { s.MPILibrary = v; return nil },
	},
	{
		Name: "RYK_TWO_LEVELS", Meaning: "whether collectives on the site's MPI use our shared memory within a node", Forms: "auto or off", Default: "auto",
		parse: func(s *Settings, v string) (err error) { s.TwoLevels, err = parseSwitch(v); return },
	},
	{
		Name: "RYK_IPC", Meaning: "whether the ranks of a node reach into each other's GPU memory", Forms: "auto or off", Default: "auto",
		parse: func(s *Settings, v string) (err error) { s.IPC, err = parseSwitch(v); return },
	},
	{
		Name: "RYK_NCCL", Meaning: "whether collectives between the GPUs of a node use NCCL", Forms: "auto or off", Default: "auto",
		parse: func(s *Settings, v string) (err error) { s.NCCL, err = parseSwitch(v); return },
	},
	{
		Name: "RYK_SITE_CUDA", Meaning: "whether the site's MPI is given GPU memory; auto asks it", Forms: "auto, on or off", Default: "auto",
		parse: func(s *Settings, v string) (err error) { s.SiteCUDA, err = parseChoice(v); return },
	},
	{
		Name: "RYK_TRACE", Meaning: "where a timeline of every rank's calls and spans is written", Forms: "a file name, such as run.json",
		parse: func(s *Settings, v string) error { s.Trace = v; return nil },
	},
	{
		Name: "RYK_CHECK", Meaning: "how mistakes that a program may survive are treated", Default: "on",
		Forms: "on; strict, for errors in place of warnings and synchronous sends; or off",
		parse: func(s *Settings, v string) (err error) { s.Check, err = parseCheck(v); return },
	},
	{
		Name: "RYK_STALL", Meaning: "how long a rank waits before the job says what for, and goes on", Forms: "seconds, a time such as 2m, or off",
		parse: func(s *Settings, v string) (err error) {
			if on, notSwitch := parseSwitch(v); on || notSwitch != nil {
				s.Stall, err = parseSeconds(v)
			}
			return err
		},
	},
}

// The variables that Rankyoke sets for a rank.
const (
	RankVar      = "RYK_RANK"
	SizeVar      = "RYK_SIZE"
	LocalRankVar = "RYK_LOCAL_RANK"
	LocalSizeVar = "RYK_LOCAL_SIZE"
	GPUVar       = "RYK_GPU"
	BoundVar     = "RYK_BOUND"
	ProgramVar   = "RYK_PROGRAM"
	JobVar       = "RYK_JOB"
)

// Exported describes them.
var Exported = []struct{ Name, Meaning string }{
	{RankVar, "the rank, under rankyoke run"},
	{SizeVar, "the number of ranks, under rankyoke run"},
	{LocalRankVar, "the rank on its node, under rankyoke run"},
	{LocalSizeVar, "the number of ranks on the node, under rankyoke run"},
	{ProgramVar, "which of the programs of mpiexec's colon form this rank runs, from 0"},
	{GPUVar, "the UUID of a bound rank's GPU, or none"},
	{BoundVar, "private: the settings and the mask from which the rank was bound"},
	{JobVar, "private: where the job's shared memory is"},
}

// Compiler is what one of the wrappers runs. The first of its variables that is set names it.
type Compiler struct {
	Language  string
	Variables []string
	Default   string
}

// Compilers are for mpicc, mpicxx and mpifort.
var Compilers = [...]Compiler{
	{"C", []string{"RYK_CC", "OMPI_CC", "MPICH_CC"}, "cc"},
	{"C++", []string{"RYK_CXX", "OMPI_CXX", "MPICH_CXX"}, "c++"},
	{"Fortran", []string{"RYK_FC", "OMPI_FC", "MPICH_FC"}, "gfortran"},
}

// Env is a set of environment variables.
type Env map[string]string

// EnvOf reads NAME=value entries. As in C's getenv, the first of a name counts.
func EnvOf(entries []string) Env {
	env := make(Env, len(entries))
	for _, entry := range slices.Backward(entries) {
		if name, value, ok := strings.Cut(entry, "="); ok {
			env[name] = value
		}
	}
	return env
}

// With returns a copy of e, overridden by changes.
func (e Env) With(changes Env) Env {
	merged := make(Env, len(e)+len(changes))
	maps.Copy(merged, e)
	maps.Copy(merged, changes)
	return merged
}

// Entries lists the variables as NAME=value.
func (e Env) Entries() []string {
	entries := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		entries = append(entries, name+"="+e[name])
	}
	return entries
}

func parseCheck(value string) (Check, error) {
	on, err := parseSwitch(value)
	switch {
	case strings.EqualFold(value, string(Strict)):
		return Strict, nil
	case on:
		return Usual, err
	}
	return Lenient, err
}

// Parse reads the settings from an environment.
func Parse(env Env) (Settings, error) {
	var settings Settings
	for _, setting := range Table {
		// Quotes survive in files of variables that no shell reads.
		value := cmp.Or(strings.Trim(env[setting.Name], " \t\r\n\"'"), setting.Default)
		if value == "" {
			continue
		}
		if err := setting.parse(&settings, value); err != nil {
			return Settings{}, fault.New(abi.ErrArg, "%s is %q: %v", setting.Name, value, err).Fix("set it to %s", setting.Forms)
		}
	}
	return settings, nil
}

// Find returns the variable for a setting's name in any case, with or without RYK_.
func Find(name string) (string, error) {
	wanted := "RYK_" + strings.TrimPrefix(strings.ReplaceAll(strings.ToUpper(strings.TrimSpace(name)), "-", "_"), "RYK_")
	if nearest := nearestSetting(wanted); nearest != wanted {
		return "", fault.New(abi.ErrArg, "%q is not a setting", name).Fix("the nearest is %s", nearest)
	}
	return wanted, nil
}

// Misspelt has a warning for each RYK_ variable that means nothing.
func Misspelt(env Env) []string {
	var warnings []string
	for name := range env {
		if len(name) < 4 || !strings.EqualFold(name[:4], "RYK_") || known(name) {
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%s is not a setting and is ignored; the nearest is %s", name, nearestSetting(strings.ToUpper(name))))
	}
	slices.Sort(warnings)
	return warnings
}

func known(name string) bool {
	for _, variable := range Exported {
		if variable.Name == name {
			return true
		}
	}
	return slices.ContainsFunc(Table, func(s Setting) bool { return s.Name == name }) ||
		slices.ContainsFunc(Compilers[:], func(c Compiler) bool { return c.Variables[0] == name })
}

func nearestSetting(name string) string {
	return slices.MinFunc(Table, func(a, b Setting) int {
		return cmp.Compare(levenshtein.ComputeDistance(name, a.Name), levenshtein.ComputeDistance(name, b.Name))
	}).Name
}
