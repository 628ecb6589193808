package process

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/mpi"
)

// This file serves the layers, which stand in for the MPI of a prebuilt program.

// layer lets a prebuilt program call ryk_init and ryk_finalize beside MPI's two, as it may on its own MPI.
type layer struct {
	// convertComm is the layer's function from its communicators to ours, or 0.
	convertComm host.Function
	// calling says that the next call to start or end the library is MPI's.
	calling bool
	// These say which of the two has been called.
	mpiInit, rykInit bool
}

// LayerCalls comes just before a layer's MPI_Init or MPI_Finalize.
func (p *Process) LayerCalls(convertComm int) error {
	p.layer.convertComm = host.Function(convertComm)
	p.layer.calling = true
	return nil
}

// noteInit tells whether this is the first of MPI_Init and ryk_init to follow the other.
func (l *layer) noteInit() (isOtherParty bool) {
	called := &l.rykInit
	if l.calling {
		called = &l.mpiInit
	}
	isFirst := !*called
	*called = true
	l.calling = false
	return isFirst && l.mpiInit && l.rykInit
}

// leavesFinalizeToMPI tells whether this is ryk_finalize in a program whose MPI_Finalize closes the world.
func (l *layer) leavesFinalizeToMPI() bool {
	fromMPI := l.calling
	l.calling = false
	return l.mpiInit && !fromMPI
}

// commOfLayer gives our handle for one of the program's. Without a layer they are the same.
func (p *Process) commOfLayer(fortran bool, theirs int) abi.Comm {
	if p.layer.convertComm == 0 {
		return abi.Comm(theirs)
	}
	return abi.Comm(p.layer.convertComm.Call(theirs, int(abi.Flag(fortran))))
}

// Refuse raises the error of a call that a layer cannot serve, and gives its code.
// The error is fatal if the caller cannot be given a code.
func (p *Process) Refuse(call, what abi.Text, fatal bool) (int, error) {
	problem := fault.New(abi.ErrUnsupportedOperation, "Rankyoke does not have %s", what.String()).
		Fix("start the program with its own MPI's launcher: mpiexec -n N rankyoke bind PROGRAM")
	if fatal {
		p.fail(call.String(), problem)
	}
	return p.Handle(call.String(), mpi.OfComm, 0, problem), nil
}
