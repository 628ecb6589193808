package process

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/mpi"
)

// This file serves the layers, which stand in for the MPI of a prebuilt program.

// Refuse raises the error of a call that a layer cannot serve, and gives its code.
// The error is fatal if the caller cannot be given a code.
func (p *Process) Refuse(call, what abi.Text, fatal bool) (int, error) {
	problem := fault.New(abi.ErrUnsupportedOperation, "Rankyoke does not have %s", what.String()).
		Fix("start the program with its own MPI's launcher: mpiexec -n N rankyoke bind PROGRAM")
	if fatal {
		p.fail(call.String(), problem)
	}
	return p.HandleUnlocked(call.String(), mpi.OfComm, 0, problem), nil
}
