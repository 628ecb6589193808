package process

import (
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/engine/site"
	"rankyoke/core/place/diagnose"
	"rankyoke/core/place/machine"
)

// layerMark is exported by each of our libraries that stands in for another MPI's.
const layerMark = "ryk_abi_layer"

// findSecondMPI finds a library that calls another MPI in a program whose MPI is ourselves.
// Such a library would get our handles, and crash or give a wrong answer.
func (p *Process) findSecondMPI() error {
	if p.answers.StandardNames.Load() == 0 {
		return nil
	}
	for _, path := range site.Dependents() {
		if machine.PartOfAnMPI(path) {
			continue
		}
		object, err := machine.ReadObject(path)
		if err != nil || object.OtherMPI() == "" || site.HasSymbol(object.OtherMPI(), layerMark) {
			continue
		}
		if probe, _ := p.probe(); probe.Settings.Check == config.Lenient {
			return nil
		}
		return diagnose.SecondMPI(object)
	}
	return nil
}

// refuseSecondMPI allows an MPI that the program has started itself, whose users then keep to their own.
func (p *Process) refuseSecondMPI() error {
	problem := p.findSecondMPI()
	if problem == nil {
		return nil
	}
	if library, _ := site.Loaded(); library != nil && library.Initialized() {
		return nil
	}
	return problem
}

// warnOfSecondMPI is for the end of the job, by when the program may have opened further libraries.
func (p *Process) warnOfSecondMPI() {
	if p.engine.World().Rank() != 0 {
		return
	}
	if problem := p.findSecondMPI(); problem != nil {
		host.Complain(fault.Report("warning"+p.onRank(), problem))
	}
}
