package diagnose

import (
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

// Examine goes through the driver, the GPUs, the mask, the settings, the launcher and the limits.
func Examine(facts Facts) []Finding {
	var f findings
	f.driver(facts)
	if facts.DriverFault == nil && len(facts.Drivers) > 0 {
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
	reason := facts.Engine.Reason
	switch {
	case facts.EngineFault != nil:
		f.failed("engine", facts.EngineFault)
	case facts.Engine.Site && facts.MPIFault != nil:
		f.failed("engine", facts.MPIFault)
	case facts.Engine.Site:
		f.fine("engine", "the site's MPI, %s, because %s", facts.MPI, reason)
	case facts.MPIFault != nil:
		f.fine("engine", "embedded, because %s; no MPI was found for jobs on several nodes", reason)
	default:
		f.fine("engine", "embedded, because %s; the site engine would load %s", reason, facts.MPI)
	}
}

func (f *findings) driver(facts Facts) {
	switch {
	case facts.DriverFault != nil:
		f.failed("driver", facts.DriverFault)
	case len(facts.Drivers) > 0:
		f.fine("driver", "version %s", strings.Join(slices.Sorted(maps.Values(facts.Drivers)), " and "))
	case facts.Cards > 0:
		f.add(Note, "driver", "install or load the NVIDIA driver; start a container with its GPUs",
			"none, though the PCI bus has %s; ranks run on the host", fault.Count(facts.Cards, "NVIDIA GPU"))
	default:
		f.fine("driver", "none, and no NVIDIA or AMD GPU; ranks run on the host")
	}
}

func (f *findings) gpus(facts Facts) {
	units := facts.Node.Units()
	if len(units) == 0 {
		f.add(Note, "GPUs", "ask the scheduler for one, as with --gpus=1", "the driver shows none to this process")
	}
	for _, u := range units {
		mode, remedy := modeOf(u, facts.Node.MPS)
		level := Fine
		if remedy != "" {
			level = Note
		}
		f.add(level, "GPU", remedy, "%v %s: %s", u, u.UUID, strings.Join(append(u.Facts(), mode), ", "))
	}
}

// modeOf says who may use a GPU. The remedy is empty if anyone may.
func modeOf(u *gpu.Unit, mps bool) (mode, remedy string) {
	switch {
	case u.Unusable(mps) != "":
		return u.Unusable(mps), "ranks will avoid it; wait for it, or ask the administrator"
	case u.TakesOneProcess(mps):
		return "exclusive-process mode", "run one rank for each GPU, set RYK_SURPLUS=host, or start MPS"
	case u.Busy:
		return "another job has it", "ranks will take it last"
	case mps:
		return "shared through MPS", ""
	}
	return "default mode", ""
}

func (f *findings) mask(facts Facts) {
	vendor, view := bind.Look(facts.Node.Units(), facts.Env, nil)
	switch {
	case view.Warning != "":
		f.add(Problem, "mask", "list each GPU once, by number from 0 or by UUID, or unset the variable",
			"%s", view.Warning)
	case view.Mask == "":
		f.fine("mask", "none is set, so every GPU is visible")
	case len(view.Units) == 0:
		f.add(Note, "mask", "unset it, or ask the scheduler for a GPU", "%s hides every GPU", view.Mask)
	default:
		f.fine("mask", "%s shows %v", view.Mask, view.Units)
	}
	if vendor == gpu.NVIDIA {
		f.cuda(facts, view.Units, view.Numbered)
	}
}

// cuda compares the driver's reading of the mask with ours.
func (f *findings) cuda(facts Facts, visible, numbered []*gpu.Unit) {
	var expected []string
	for _, u := range numbered {
		expected = append(expected, u.UUID)
	}
	// One process can use only one MIG instance, so the driver lists fewer than are visible.
	mig := slices.ContainsFunc(visible, (*gpu.Unit).IsInstance)
	switch {
	case facts.CUDAFault != nil:
		f.failed("CUDA", facts.CUDAFault)
	case !mig && !slices.Equal(expected, facts.CUDASees):
		f.add(Problem, "CUDA", "name the GPUs by UUID in "+gpu.CUDAMask,
			"the driver sees %v, where the mask was read as %v", facts.CUDASees, expected)
	default:
		f.fine("CUDA", "the driver starts and sees %s", fault.Count(len(facts.CUDASees), "device"))
	}
}

func (f *findings) settings(facts Facts) {
	for _, warning := range config.Misspelt(facts.Env) {
		f.add(Note, "settings", "correct or unset it", "%s", warning)
	}
	if _, err := config.Parse(facts.Env); err != nil {
		f.failed("settings", err)
		return
	}
	if facts.DriverFault != nil {
		return
	}
	alone := &bind.Job{Nodes: []bind.Node{facts.Node}, Env: facts.Env, Ranks: make([]bind.Rank, 1)}
	if _, err := bind.Place(alone); err != nil {
		f.failed("settings", err)
		return
	}
	f.fine("settings", "a job of one rank can be placed")
}

func (f *findings) launcher(env config.Env) {
	launch, err := bind.Launched(env)
	switch {
	case err != nil:
		f.failed("launcher", err)
	case launch.LocalRank >= 0:
		f.fine("launcher", "%s, with %s=%d", launch.Launcher, launch.LocalRankVar, launch.LocalRank)
	case launch.Several():
		f.add(Problem, "launcher", "set RYK_LOCAL_RANK for each rank",
			"this process is one of several, but has no local rank to bind by")
	default:
		f.fine("launcher", "none; run rankyoke doctor under one to check it")
	}
}

func (f *findings) limits(facts Facts) {
	before := len(*f)
	if facts.AddressSpace < 4<<30 {
		f.add(Problem, "limits", "raise ulimit -v",
			"the address space is limited to %s, and a rank reserves 1.8 GB", gpu.Size(facts.AddressSpace))
	}
	if facts.FileSize != Unlimited {
		f.add(Note, "limits", "run ulimit -f unlimited if a job is refused; that file takes no disk space",
			"files are limited to %s, which also bounds the job's sparse shared memory", gpu.Size(facts.FileSize))
	}
	if facts.OpenFiles < uint64(2*facts.UsableCPUs+32) {
		f.add(Note, "limits", "raise ulimit -Hn", "%d open files are too few for one rank on each CPU", facts.OpenFiles)
	}
	if cpus := len(facts.Node.AllowedCPUs); facts.UsableCPUs < cpus {
		f.add(Note, "limits", "run no more ranks than that",
			"a quota allows the time of %s out of %d", fault.Count(facts.UsableCPUs, "CPU"), cpus)
	}
	if facts.PtraceScope > 1 {
		f.add(Note, "limits", "nothing is lost but speed",
			"kernel.yama.ptrace_scope is %d, so large messages are copied twice", facts.PtraceScope)
	}
	if len(*f) == before {
		f.fine("limits", "CPUs %v, and no limit in the way", facts.Node.AllowedCPUs)
	}
}
