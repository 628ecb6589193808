// Package mpiabi describes the binary interfaces of the MPI libraries that Rankyoke meets at run time.
//
// This file has the types, and tables_gen.go the values, which are generated from capi/spec.
package mpiabi

import (
	"math"
	"path/filepath"
	"slices"

	"rankyoke/core/base/abi"
)

// ABI is what one family of MPI libraries has in common.
type ABI struct {
	// Key names the ABI in files, and Title in sentences.
	Key, Title                          string
	Sonames, FortranSonames, CXXSonames []string
	// IntHandles says that handles have 32 bits. Otherwise they are pointers.
	IntHandles bool
	// InPlace is the address that stands for MPI_IN_PLACE.
	InPlace int
	Status  StatusLayout
	Constants
	Objects []Object
	Classes []Class
}

// Absent is the value of a constant that an ABI does not have.
const Absent = math.MinInt32

// Object pairs one of our predefined handles with the ABI's, which is the address of Symbol, or else Value.
type Object struct {
	Ours   uintptr
	Value  int
	Symbol string
}

// Class pairs one of our error classes with the ABI's.
type Class struct{ Ours, Value int }

// StatusLayout describes MPI_Status in 32-bit words.
type StatusLayout struct {
	Words              int
	Source, Tag, Error int
	// CountLow holds the low 32 bits of the length in bytes, and CountHigh the rest, shifted left by CountShift.
	CountLow, CountHigh, CountShift int
	// Cancelled holds that flag in its lowest bit.
	Cancelled int
	// Private says that the length and the flag can be had only by calling the library.
	Private bool
}

// All lists the ABIs.
func All() []*ABI { return []*ABI{OpenMPI, MPICH, Standard} }

// OfLibrary gives the ABI of an MPI's C, C++ or Fortran library from its soname or path. It is nil for any other.
func OfLibrary(path string) *ABI {
	name := filepath.Base(path)
	// Cray adds the compiler and its version to the name, as in libmpi_gnu_123.so.12.
	if cray, _ := filepath.Match("libmpi*_*.so.12*", name); cray {
		return MPICH
	}
	for _, a := range All() {
		for _, soname := range slices.Concat(a.Sonames, a.FortranSonames, a.CXXSonames) {
			if versioned, _ := filepath.Match(soname+".*", name); versioned || name == soname {
				return a
			}
		}
	}
	return nil
}

// OurClass translates an error class.
func (a *ABI) OurClass(theirs int) int {
	for _, class := range a.Classes {
		if class.Value == theirs {
			return class.Ours
		}
	}
	return abi.ErrOther
}
