package config

import (
	"strings"
	"time"
)

// Setting is one row of the table.
type Setting struct {
	Name    string
	Meaning string
	Forms   string
	Default string
	// Switch is true if the flag alone means "on". Such a flag takes a value only after an equals sign.
	Switch bool
	parse  func(s *Settings, value string) error
}

// Flag is the setting's name on the command line.
func (s Setting) Flag() string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(s.Name, prefix)), "_", "-")
}

// into joins a parser to the field that receives its result.
func into[T any](parse func(string) (T, error), field func(*Settings) *T) func(*Settings, string) error {
	return func(s *Settings, value string) (err error) {
		*field(s), err = parse(value)
		return err
	}
}

// Placing names the settings that decide which GPU a rank gets.
var Placing = []string{
	"RYK_SELECT", "RYK_SURPLUS", "RYK_MEMORY", "RYK_MAP", "RYK_GPUS_PER_RANK", "RYK_BIND", "RYK_NIC",
}

// Table lists the settings.
var Table = []Setting{
	{
		Name:    "RYK_SELECT",
		Meaning: "which GPUs may be used",
		Forms:   "tests joined by commas: name=K40 (part of the name), name!=K20, memory>=12GiB, cc>=3.5",
		parse:   into(parseSelection, func(s *Settings) *Selection { return &s.Select }),
	},
	{
		Name:    "RYK_SURPLUS",
		Meaning: "what becomes of ranks beyond one for each GPU",
		Forms:   "share, host or error",
		Default: "share",
		parse:   into(parseSurplus, func(s *Settings) *Surplus { return &s.Surplus }),
	},
	{
		Name:    "RYK_MEMORY",
		Meaning: "the GPU memory that one rank needs",
		Forms:   "a size with its unit, such as 6GiB or 500M",
		parse:   into(parseSize, func(s *Settings) *uint64 { return &s.Memory }),
	},
	{
		Name:    "RYK_MAP",
		Meaning: "the GPU for each local rank",
		Forms:   "a list such as 1,0,none of positions among the visible GPUs, UUIDs, or none",
		parse:   into(parseMap, func(s *Settings) *[]MapEntry { return &s.Map }),
	},
	{
		Name:    "RYK_GPUS_PER_RANK",
		Meaning: "how many GPUs each rank gets",
		Forms:   "a number; by default 1, or what the scheduler gives each task",
		parse:   into(parseCount, func(s *Settings) *int { return &s.GPUsPerRank }),
	},
	{
		Name:    "RYK_NIC",
		Meaning: "whether a rank is told to use the network card nearest to its GPU",
		Forms:   "near or off",
		Default: "off",
		parse:   into(parseNIC, func(s *Settings) *bool { return &s.NearNIC }),
	},
	{
		Name:    "RYK_CLAIMS",
		Meaning: "whether the jobs on a machine tell each other which GPUs and cores they have taken",
		Forms:   "auto, off, or the full path of a local folder that they can all read, in place of /dev/shm",
		Default: "auto",
		parse:   into(parseClaims, func(s *Settings) *string { return &s.Claims }),
	},
	{
		Name:    "RYK_PIN",
		Meaning: "whether rankyoke run and bind give ranks their own CPUs",
		Forms:   "auto or off",
		Default: "auto",
		parse:   into(parseSwitch, func(s *Settings) *bool { return &s.Pin }),
	},
	{
		Name:    "RYK_SHOW",
		Meaning: "whether binding prints the placements on standard error",
		Forms:   "on or off",
		Default: "off",
		Switch:  true,
		parse:   into(parseSwitch, func(s *Settings) *bool { return &s.Show }),
	},
	{
		Name:    "RYK_PROBE_TIMEOUT",
		Meaning: "how long the GPU driver may take to answer",
		Forms:   "seconds, or a time such as 2m",
		Default: "20",
		parse:   into(parseSeconds, func(s *Settings) *time.Duration { return &s.ProbeTimeout }),
	},
	{
		Name:    "RYK_SINGLE_COPY",
		Meaning: "whether large messages are read straight from the sender's memory",
		Forms:   "auto or off",
		Default: "auto",
		parse:   into(parseSwitch, func(s *Settings) *bool { return &s.SingleCopy }),
	},
	{
		Name:    "RYK_DIRECT_CALLS",
		Meaning: "whether a thread that keeps calling enters the library by the short way",
		Forms:   "auto or off",
		Default: "auto",
		parse:   into(parseSwitch, func(s *Settings) *bool { return &s.DirectCalls }),
	},
	{
		Name:    "RYK_BIND",
		Meaning: "whether our launchers bind ranks, and MPI_Init does under the site's",
		Forms:   "auto; order, for a program that passes its local rank as the device number; or off",
		Default: "auto",
		parse:   parseBind,
	},
	{
		Name:    "RYK_ENGINE",
		Meaning: "what carries the messages",
		Forms:   "auto, embedded (or local) or site",
		Default: "auto",
		parse:   into(parseEngine, func(s *Settings) *Engine { return &s.Engine }),
	},
	{
		Name:    "RYK_MPI_LIBRARY",
		Meaning: "the site's MPI",
		Forms:   "the path or name of its C library, such as libmpi.so.40",
		parse:   into(parsePath, func(s *Settings) *string { return &s.MPILibrary }),
	},
	{
		Name:    "RYK_REPLACE_MPI",
		Meaning: "whether rankyoke run serves a program that was built with another MPI",
		Forms:   "auto or off",
		Default: "auto",
		parse:   into(parseSwitch, func(s *Settings) *bool { return &s.ReplaceMPI }),
	},
	{
		Name:    "RYK_TWO_LEVELS",
		Meaning: "whether collectives on the site's MPI use our shared memory within a node",
		Forms:   "auto or off",
		Default: "auto",
		parse:   into(parseSwitch, func(s *Settings) *bool { return &s.TwoLevels }),
	},
	{
		Name:    "RYK_IPC",
		Meaning: "whether the ranks of a node reach into each other's GPU memory",
		Forms:   "auto or off",
		Default: "auto",
		parse:   into(parseSwitch, func(s *Settings) *bool { return &s.IPC }),
	},
	{
		Name:    "RYK_NCCL",
		Meaning: "whether collectives between the GPUs of a node use NCCL",
		Forms:   "auto or off",
		Default: "auto",
		parse:   into(parseSwitch, func(s *Settings) *bool { return &s.NCCL }),
	},
	{
		Name:    "RYK_SITE_CUDA",
		Meaning: "whether the site's MPI is given GPU memory; auto asks it",
		Forms:   "auto, on or off",
		Default: "auto",
		parse:   into(parseChoice, func(s *Settings) *Choice { return &s.SiteCUDA }),
	},
	{
		Name:    "RYK_TRACE",
		Meaning: "where a timeline of every rank's calls and spans is written",
		Forms:   "a file name, such as run.json",
		parse:   into(parsePath, func(s *Settings) *string { return &s.Trace }),
	},
	{
		Name:    "RYK_CHECK",
		Meaning: "how mistakes that a program may survive are treated",
		Forms:   "on; strict, for errors in place of warnings and synchronous sends; or off",
		Default: "on",
		parse:   into(parseCheck, func(s *Settings) *Check { return &s.Check }),
	},
	{
		Name:    "RYK_STALL",
		Meaning: "how long a rank waits before the job says what for, and goes on",
		Forms:   "seconds, a time such as 2m, or off",
		parse:   into(ParseSecondsOrOff, func(s *Settings) *time.Duration { return &s.Stall }),
	},
	{
		Name:    "RYK_STALL_END",
		Meaning: "whether a stall that is found to be a deadlock ends the job",
		Forms:   "on or off",
		Default: "off",
		parse:   into(parseSwitch, func(s *Settings) *bool { return &s.StallEnd }),
	},
	{
		Name:    "RYK_STALL_DIR",
		Meaning: "where the nodes of a watched job leave their reports",
		Forms:   "a folder that every node can write; by default a hidden one in the working directory",
		parse:   into(parsePath, func(s *Settings) *string { return &s.StallDir }),
	},
}
