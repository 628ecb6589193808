package mpi

import (
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// argument is one that a function of the program's gets: a value, or the address of a cell that holds the value.
// A cell has 64 bits, and since the machine is little-endian its address serves for a 32-bit one too.
type argument struct {
	value  uintptr
	inCell bool
}

func byValue(value uintptr) argument   { return argument{value: value} }
func byAddress(value uintptr) argument { return argument{value: value, inCell: true} }

// maxArguments is how many every function is given. It ignores those that it does not have.
const maxArguments = 7

// callBack runs a function of the program's, and returns its result and what it left in the cells.
func (m *Calls) callBack(function abi.Function, arguments ...argument) (result int, cells [maxArguments]uintptr) {
	// The frame is not on the goroutine's stack, which may move if the function calls us again.
	type frame struct{ passed, cells [maxArguments]uintptr }
	memory := datatype.NewSpare(int(unsafe.Sizeof(frame{})))
	defer memory.Release()
	f := abi.Ptr[frame](abi.AddrOf(memory.Bytes)).Ref()
	for i, a := range arguments {
		f.cells[i] = a.value
		f.passed[i] = a.value
		if a.inCell {
			f.passed[i] = uintptr(abi.AddressOf(&f.cells[i]))
		}
	}
	m.host.Lock.Lend(func() { result = m.host.CallBack(function, &f.passed) })
	return result, f.cells
}
