package process

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

func (p *Process) BindEarly(out abi.Ptr[abi.Placement]) error {
	probe, err := p.probe()
	if err != nil {
		return err
	}
	plan, err := probe.PlaceSelf()
	if err != nil {
		return err
	}
	launch, _ := bind.Launched(probe.Env)
	at := &plan.Ranks[0]
	row := at.Row(max(launch.Rank, 0))
	row.CPUs = machine.Affinity().String()
	_, keep := bind.Unbound(probe.Env, probe.Settings)
	placement, exposed, err := p.settle(row, probe)
	if err != nil {
		return err
	}
	if exposed {
		p.warnOnce(shm.AboutExposedGPUs, exposedWarning(row.Rank))
	}
	if keep == "" && at.LocalRank <= 0 {
		p.warnOnce(shm.AboutPlacement, plan.Warnings...)
	}
	if keep == "" && probe.Settings.Show {
		host.Complain(row.Line())
	}
	if at.LocalSize > 0 {
		placement.LocalSize = int32(at.LocalSize)
	}
	if out != 0 {
		*out.Ref() = placement
	}
	return nil
}

// settle confines the process to its GPU, and describes what it can know by itself.
func (p *Process) settle(row bind.Row, probe machine.Probe) (_ abi.Placement, exposed bool, _ error) {
	device, exposed, err := p.Devices.Confine(row.UUID(), probe)
	placement := abi.Placement{
		NodeComm: abi.CommNull, GpuRanksComm: abi.CommNull, SameGpuComm: abi.CommNull,
		Node: -1, NumNodes: -1, LocalRank: int32(row.LocalRank), LocalSize: -1, Gpu: -1, Device: int32(device),
	}
	if row.GPU != nil {
		placement.Gpu, placement.Sharing = int32(*row.SMI), -1
	}
	abi.PutText(placement.Uuid[:], row.UUID())
	abi.PutText(placement.Name[:], row.Name)
	abi.PutText(placement.Host[:], row.Host)
	abi.PutText(placement.Cpus[:], row.CPUs)
	return placement, exposed, err
}

func exposedWarning(rank int) string {
	return fmt.Sprintf("CUDA was started before binding on rank %d, so the other GPUs could not be hidden, and the choice holds only on "+
		"the thread that bound; bind before the first CUDA or OpenACC call, or start the program with rankyoke bind", rank)
}

func (p *Process) CheckContexts(strays abi.Ptr[int32]) error {
	count, err := p.reportStrays()
	if err == nil {
		*strays.Ref() = int32(count)
	}
	return err
}

func (p *Process) reportStrays() (int, error) {
	strays, err := p.Devices.Strays()
	for _, stray := range strays {
		host.Complain(fault.Warnings(fmt.Sprintf("a stray context%s: it is on %s, which is not this rank's GPU; "+
			"look for a CUDA or OpenACC call before binding, or a thread that did not set its device", p.onRank(), stray)))
	}
	return len(strays), err
}
