package process

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine/site"
)

// These calls take a communicator of the program's own MPI.

// CommFromMpi starts the library if the program has not.
// It leaves RYK_COMM_WORLD for ryk_init, which all ranks must call.
func (p *Process) CommFromMpi(fortran bool, theirs int, newcomm abi.Ptr[abi.Comm]) error {
	return p.adopt(fortran, theirs, newcomm.Ref())
}

func (p *Process) adopt(fortran bool, theirs int, newcomm *abi.Comm) error {
	if p.answers.StandardNames.Load() != 0 {
		// The program's MPI is ourselves.
		ours := p.commOfLayer(fortran, theirs)
		p.Enter()
		defer p.lock.Release()
		return p.Messages.Split(ours, 0, 0, newcomm)
	}
	if err := p.startBeside(); err != nil {
		return err
	}
	p.Enter()
	defer p.lock.Release()
	adopted, err := p.site.Adopt(theirs, fortran)
	if err == nil {
		p.Messages.Adopt(adopted, newcomm)
	}
	return err
}

func (p *Process) startBeside() error {
	p.starting.Lock()
	defer p.starting.Unlock()
	if p.site != nil {
		return nil
	}
	library, err := site.Loaded()
	if err != nil {
		return err
	}
	if library == nil || !library.Initialized() {
		return fault.New(abi.ErrOther, "the program has not initialized an MPI of its own").
			Fix("call this after MPI_Init")
	}
	if p.answers.Phase.Load() == abi.BeforeInit {
		if err := p.start(abi.ThreadSingle); err != nil {
			return p.afterFirstRank(err)
		}
	}
	if p.site == nil {
		return fault.New(abi.ErrOther,
			"the program's communicator belongs to %s, but Rankyoke is running on its embedded engine", library.Path).
			Fix("start the program with that MPI's launcher, call MPI_Init before ryk_init, and leave RYK_ENGINE unset")
	}
	return nil
}

// BindMpi is Bind among the ranks of such a communicator.
func (p *Process) BindMpi(fortran bool, theirs int, out abi.Ptr[abi.Placement]) error {
	var ours abi.Comm
	if err := p.adopt(fortran, theirs, &ours); err != nil {
		return err
	}
	err := p.Bind(ours, out)
	p.Enter()
	defer p.lock.Release()
	return cmp.Or(err, p.Messages.Free(&ours))
}
