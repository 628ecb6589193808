package mpi

import (
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
)

// SetName names an object. As MPI says, trailing blanks do not count.
func (as *Attributes) SetName(kind ObjectKind, handle uintptr, name abi.Text) error {
	o, err := as.calls.object(kind, handle)
	if err != nil {
		return err
	}
	o.name = strings.TrimRight(name.String(), " ")
	if kind != OfComm {
		return nil
	}
	if named, ok := as.calls.check(abi.Comm(handle)).comm.Comm.(engine.Named); ok {
		named.SetName(o.name)
	}
	return nil
}

// nullNames are what MPI 4.1 has the null handles called.
var nullNames = map[ObjectKind]struct {
	handle uintptr
	name   string
}{
	OfComm:     {handle: uintptr(abi.CommNull), name: "MPI_COMM_NULL"},
	OfDatatype: {handle: uintptr(abi.TypeNull), name: "MPI_DATATYPE_NULL"},
	OfWindow:   {handle: uintptr(abi.WinNull), name: "MPI_WIN_NULL"},
}

// GetName gives an object's name.
func (as *Attributes) GetName(kind ObjectKind, handle uintptr, name abi.Text, length abi.Ptr[int32]) error {
	text := nullNames[kind].name
	if handle != nullNames[kind].handle {
		o, err := as.calls.object(kind, handle)
		if err != nil {
			return err
		}
		text = o.name
	}
	stored := name.Put(text, abi.MaxObjectName)
	return give(nil, length, stored)
}
