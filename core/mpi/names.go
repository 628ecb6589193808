package mpi

import (
	"strings"

	"rankyoke/core/base/abi"
)

// SetName names an object.
func (as *Attributes) SetName(kind ObjectKind, handle uintptr, name abi.Text) error {
	l, err := as.calls.object(kind, handle)
	if err == nil {
		l.name = strings.TrimRight(name.String(), " ")
	}
	return err
}

// GetName gives an object's name.
func (as *Attributes) GetName(kind ObjectKind, handle uintptr, name abi.Text, length abi.Ptr[int32]) error {
	l, err := as.calls.object(kind, handle)
	if err == nil {
		length.Set(name.Put(l.name, abi.MaxObjectName))
	}
	return err
}
