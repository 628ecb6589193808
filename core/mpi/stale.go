package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// orRecompile corrects the error for an unknown handle, if the handle shows that the caller was compiled for MPICH.
func orRecompile[H ~uintptr](err *fault.Error, handle H) *fault.Error {
	if !abi.IsMPICHConstant(handle) {
		return err
	}
	err.Cause += "; it is a constant of MPICH or Intel MPI, so the caller was compiled with that MPI's header or module"
	return err.Fix("recompile the whole program, and each library that calls MPI, with Rankyoke's wrappers " +
		"(make clean first)")
}
