// Package diagnose is pure: facts go in, and findings with their remedies come out.
package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/choice"
)

// Facts is what rankyoke doctor has seen of a machine.
type Facts struct {
	Env  config.Env
	Node bind.Node
	// Drivers describes each vendor's that answered.
	Drivers     map[gpu.Vendor]string
	DriverFault error
	// Cards counts the NVIDIA GPUs on the PCI bus, with or without a driver.
	Cards int
	// CUDASees lists the units that the CUDA driver shows under this environment.
	CUDASees  []string
	CUDAFault error

	UsableCPUs int
	// Limits in bytes or files, and Unlimited where there is none.
	AddressSpace, FileSize, OpenFiles uint64
	PtraceScope                       int

	// Engine is what a program would choose here, and MPI is the library that the site engine would load.
	Engine      choice.Choice
	EngineFault error
	MPI         string
	MPIFault    error
}

// Unlimited is the kernel's value for no limit.
const Unlimited = ^uint64(0)

// Level is how much a finding matters.
type Level string

// The levels. A problem stops a job; a note may surprise its owner.
const (
	Fine    Level = "ok"
	Note    Level = "note"
	Problem Level = "problem"
)

// Finding is one line of the report.
type Finding struct {
	Level         Level
	Topic         string
	State, Remedy string
}

type findings []Finding

func (f *findings) add(level Level, topic, remedy, format string, args ...any) {
	*f = append(*f, Finding{level, topic, fmt.Sprintf(format, args...), remedy})
}

func (f *findings) failed(topic string, err error) bool {
	if err != nil {
		f.add(Problem, topic, fault.From(err).Remedy, "%v", err)
	}
	return err != nil
}

// Examine goes through the driver, the GPUs, the mask, the settings, the launcher and the limits.
func Examine(facts Facts) []Finding {
	var f findings
	if f.driver(facts) {
		f.gpus(facts)
		f.mask(facts)
	}
	f.settings(facts)
	f.launcher(facts.Env)
	f.engine(facts)
	f.limits(facts)
	return f
}

func (f *findings) engine(facts Facts) {
	switch c := facts.Engine; {
	case f.failed("engine", facts.EngineFault):
	case c.Site && f.failed("engine", facts.MPIFault):
	case c.Site:
		f.add(Fine, "engine", "", "the site's MPI, %s, because %s", facts.MPI, c.Reason)
	case facts.MPIFault != nil:
		f.add(Fine, "engine", "", "embedded, because %s; no MPI was found for jobs on several nodes", c.Reason)
	default:
		f.add(Fine, "engine", "", "embedded, because %s; the site engine would load %s", c.Reason, facts.MPI)
	}
}

func (f *findings) driver(facts Facts) bool {
	switch {
	case f.failed("driver", facts.DriverFault):
	case len(facts.Drivers) > 0:
		f.add(Fine, "driver", "", "version %s", strings.Join(slices.Sorted(maps.Values(facts.Drivers)), " and "))
		return true
	case facts.Cards > 0:
		f.add(Note, "driver", "install or load the NVIDIA driver; start a container with its GPUs",
			"none, though the PCI bus has %s; ranks run on the host", fault.Count(facts.Cards, "NVIDIA GPU"))
	default:
		f.add(Fine, "driver", "", "none, and no NVIDIA or AMD GPU; ranks run on the host")
	}
	return false
}

func (f *findings) gpus(facts Facts) {
	units := facts.Node.Units()
	if len(units) == 0 {
		f.add(Note, "GPUs", "ask the scheduler for one, as with --gpus=1", "the driver shows none to this process")
	}
	for _, u := range units {
		level, remedy, mode := Fine, "", "default mode"
		switch reason := u.Unusable(facts.Node.MPS); {
		case reason != "":
			level, remedy, mode = Note, "ranks will avoid it; wait for it, or ask the administrator", reason
		case u.TakesOneProcess(facts.Node.MPS):
			level, remedy, mode = Note, "run one rank for each GPU, set RYK_SURPLUS=host, or start MPS", "exclusive-process mode"
		case u.Busy:
			level, remedy, mode = Note, "ranks will take it last", "another job has it"
		case facts.Node.MPS:
			mode = "shared through MPS"
		}
		f.add(level, "GPU", remedy, "%v %s: %s", u, u.UUID, strings.Join(append(u.Facts(), mode), ", "))
	}
}

func (f *findings) mask(facts Facts) {
	vendor, view := bind.Look(facts.Node.Units(), facts.Env, nil)
	switch {
	case view.Warning != "":
		f.add(Problem, "mask", "list each GPU once, by number from 0 or by UUID, or unset the variable", "%s", view.Warning)
	case view.Mask == "":
		f.add(Fine, "mask", "", "none is set, so every GPU is visible")
	case len(view.Units) == 0:
		f.add(Note, "mask", "unset it, or ask the scheduler for a GPU", "%s hides every GPU", view.Mask)
	default:
		f.add(Fine, "mask", "", "%s shows %v", view.Mask, view.Units)
	}
	if vendor != gpu.NVIDIA || f.failed("CUDA", facts.CUDAFault) {
		return
	}
	var expected []string
	for _, u := range view.Numbered {
		expected = append(expected, u.UUID)
	}
	// One process can use only one MIG instance, so the driver lists fewer than are visible.
	mig := slices.ContainsFunc(view.Units, (*gpu.Unit).IsInstance)
	if !mig && !slices.Equal(expected, facts.CUDASees) {
		f.add(Problem, "CUDA", "name the GPUs by UUID in "+gpu.CUDAMask, "the driver sees %v, where the mask was read as %v", facts.CUDASees, expected)
		return
	}
	f.add(Fine, "CUDA", "", "the driver starts and sees %s", fault.Count(len(facts.CUDASees), "device"))
}

func (f *findings) settings(facts Facts) {
	for _, warning := range config.Misspelt(facts.Env) {
		f.add(Note, "settings", "correct or unset it", "%s", warning)
	}
	if _, err := config.Parse(facts.Env); f.failed("settings", err) || facts.DriverFault != nil {
		return
	}
	_, err := bind.Place(&bind.Job{Nodes: []bind.Node{facts.Node}, Env: facts.Env, Ranks: make([]bind.Rank, 1)})
	if !f.failed("settings", err) {
		f.add(Fine, "settings", "", "a job of one rank can be placed")
	}
}

func (f *findings) launcher(env config.Env) {
	switch launch, err := bind.Launched(env); {
	case f.failed("launcher", err):
	case launch.LocalRank >= 0:
		f.add(Fine, "launcher", "", "%s, with %s=%d", launch.Launcher, launch.LocalRankVar, launch.LocalRank)
	case launch.Several():
		f.add(Problem, "launcher", "set RYK_LOCAL_RANK for each rank", "this process is one of several, but has no local rank to bind by")
	default:
		f.add(Fine, "launcher", "", "none; run rankyoke doctor under one to check it")
	}
}

func (f *findings) limits(facts Facts) {
	before := len(*f)
	if facts.AddressSpace < 4<<30 {
		f.add(Problem, "limits", "raise ulimit -v", "the address space is limited to %s, and a rank reserves 1.8 GB", gpu.Size(facts.AddressSpace))
	}
	if facts.FileSize != Unlimited {
		f.add(Note, "limits", "run ulimit -f unlimited if a job is refused; that file takes no disk space",
			"files are limited to %s, which also bounds the job's sparse shared memory", gpu.Size(facts.FileSize))
	}
	if facts.OpenFiles < uint64(2*facts.UsableCPUs+32) {
		f.add(Note, "limits", "raise ulimit -Hn", "%d open files are too few for one rank on each CPU", facts.OpenFiles)
	}
	if cpus := len(facts.Node.AllowedCPUs); facts.UsableCPUs < cpus {
		f.add(Note, "limits", "run no more ranks than that", "a quota allows the time of %s out of %d", fault.Count(facts.UsableCPUs, "CPU"), cpus)
	}
	if facts.PtraceScope > 1 {
		f.add(Note, "limits", "nothing is lost but speed", "kernel.yama.ptrace_scope is %d, so large messages are copied twice", facts.PtraceScope)
	}
	if len(*f) == before {
		f.add(Fine, "limits", "", "CPUs %v, and no limit in the way", facts.Node.AllowedCPUs)
	}
}

// Report lays findings out.
func Report(all []Finding) string {
	const indent = "\n                  "
	var text strings.Builder
	for _, f := range all {
		fmt.Fprintf(&text, "%-8s%-10s%s", f.Level, f.Topic, strings.ReplaceAll(f.State, "\n", indent))
		if f.Remedy != "" {
			text.WriteString(indent + "remedy: " + f.Remedy)
		}
		text.WriteString("\n")
	}
	return text.String()
}
