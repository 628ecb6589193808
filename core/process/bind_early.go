package process

import (
	"fmt"
	"os"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/gpu/acc"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

// BindEarly binds this rank from its launcher's variables, and waits for no other.
func (p *Process) BindEarly(out abi.Ptr[abi.Placement]) error {
	probe, err := p.probe()
	if err != nil {
		return err
	}
	placed, err := probe.WithoutPinning().PlaceSelf()
	if err != nil {
		return err
	}
	launch, _ := bind.Launched(probe.Env)
	at := &placed.Ranks[0]
	given := verdict{Row: at.Row(max(launch.Rank, 0)), Assignment: at.Assignment(), Job: placed.Job}
	given.Row.CPUs = machine.Affinity().String()
	placement, exposed, err := p.takeOn(given, probe)
	if err != nil {
		return err
	}
	if exposed {
		p.warnOnce(shm.AboutExposedGPUs, exposedWarning(given.Row.Rank, probe.Settings))
	}
	if !at.Kept() {
		p.warnOnce(shm.AboutPlacement, placed.OwnWarnings()...)
	}
	if !at.Kept() && probe.Settings.Show {
		host.Complain(placed.Lines(given.Row))
	}
	if at.LocalSize > 0 {
		placement.LocalSize = int32(at.LocalSize)
	}
	if out != 0 {
		*out.Ref() = placement
	}
	return nil
}

// bindAtInit binds a program that knows us only as MPI. If a GPU runtime has started already, the program may have
// chosen its GPU and put data there, and then the choice stands.
func (p *Process) bindAtInit(probe machine.Probe) error {
	if !acc.RuntimeStarted() || probe.Binding() != nil {
		return p.BindEarly(0)
	}
	path, _ := os.Executable()
	program, _ := machine.ReadObject(path)
	if chooser, _ := machine.DeviceCalls(program); chooser != "" {
		return nil
	}
	inUse, visible := acc.ContextsInUse()
	if len(inUse) == 0 {
		return p.BindEarly(0)
	}
	launch, _ := bind.Launched(probe.Env)
	if launch.LocalRank == 1 && visible > 1 && inUse[0] == 0 {
		p.warnOnce(shm.AboutExposedGPUs, fmt.Sprintf("rank %d was using the first of its %d GPUs before ryk_init, "+
			"so it was not bound, and its node's ranks may all share that GPU; start the program with rankyoke bind, "+
			"or set RYK_BIND=off", launch.Rank, visible))
	}
	return nil
}

// takeOn confines the process to its GPUs, and describes what it can know by itself.
func (p *Process) takeOn(given verdict, probe machine.Probe) (_ abi.Placement, exposed bool, _ error) {
	binding := given.Assignment.Binding
	after := probe.Env
	if _, keep := bind.Unbound(probe.Env, probe.Settings); keep != nil {
		binding = keep.Binding
	} else {
		after = given.Assignment.Apply(probe.Env, probe.Settings, given.Job)
	}
	device, exposed, err := p.Devices.Confine(binding, probe.Env, after)

	const unknown = -1
	row := given.Row
	placement := abi.Placement{
		NodeComm: abi.CommNull, GpuRanksComm: abi.CommNull, SameGpuComm: abi.CommNull,
		Node: unknown, NumNodes: unknown, LocalRank: int32(row.LocalRank), LocalSize: unknown,
		Gpu: unknown, Device: int32(device),
	}
	if len(row.GPUs) > 0 {
		placement.Gpu = int32(row.GPUs[0].SMI)
		placement.Sharing = unknown
		abi.PutText(placement.Uuid[:], row.GPUs[0].UUID)
		abi.PutText(placement.Name[:], row.GPUs[0].Name)
	}
	abi.PutText(placement.Host[:], row.Host)
	abi.PutText(placement.Cpus[:], row.CPUs)
	return placement, exposed, err
}

func exposedWarning(rank int, settings config.Settings) string {
	effect := "the other GPUs could not be hidden"
	if settings.Order {
		effect = "the GPUs could not be put in order"
	}
	return fmt.Sprintf("a GPU runtime was started before binding on rank %d, so %s, and the choice holds only on the "+
		"thread that bound; bind before the first call that uses a GPU, or start the program with rankyoke bind, "+
		"since OpenMP's runtime may start before main", rank, effect)
}

// adviceOnAbort is a line of remedy for a bound rank whose program may have asked for a hidden GPU, or empty.
func (p *Process) adviceOnAbort() string {
	probe, _ := p.probe()
	if advice := probe.OwnAdvice(); advice != "" {
		return "  remedy: " + advice + "\n"
	}
	return ""
}

// CheckContexts warns of each context on a GPU that is not this rank's, and counts them.
func (p *Process) CheckContexts(strays abi.Ptr[int32]) error {
	count, err := p.reportStrays()
	if err == nil {
		strays.Set(int32(count))
	}
	return err
}

func (p *Process) reportStrays() (int, error) {
	strays, err := p.Devices.Strays()
	for _, stray := range strays {
		host.Complain(fault.Warnings(fmt.Sprintf("a stray context%s: it is on %s, which is not this rank's GPU; "+
			"look for a CUDA or OpenACC call before binding, or a thread that did not set its device",
			p.onRank(), stray)))
	}
	return len(strays), err
}
