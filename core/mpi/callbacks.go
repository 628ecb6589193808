package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// argument is one that a function of the program's gets. A cell is 64 bits, and its address serves for a 32-bit one too.
type argument struct {
	value  uintptr
	inCell bool
}

func byValue(value uintptr) argument   { return argument{value: value} }
func byAddress(value uintptr) argument { return argument{value, true} }

// callBack returns the function's result and what it left in the cells.
// They are not on the goroutine's stack, which may move if the function calls us again.
func (m *Calls) callBack(function abi.Function, arguments ...argument) (result int, cells [7]uintptr) {
	type frame struct{ passed, cells [7]uintptr }
	memory := datatype.NewSpare(2 * 7 * 8)
	defer memory.Release()
	f := abi.Ptr[frame](abi.AddrOf(memory.Bytes)).Ref()
	for i, a := range arguments {
		if f.passed[i], f.cells[i] = a.value, a.value; a.inCell {
			f.passed[i] = uintptr(abi.AddrOf(f.cells[i:]))
		}
	}
	m.host.Lock.Lend(func() { result = m.host.CallBack(function, &f.passed) })
	return result, f.cells
}
