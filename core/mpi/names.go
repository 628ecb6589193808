package mpi

import (
	"strings"

	"rankyoke/core/base/abi"
)

func (m *Calls) setName(kind ObjectKind, object uintptr, name abi.Text) error {
	l, err := m.labelsOf(kind, object)
	if err == nil {
		l.name = strings.TrimRight(name.String(), " ")
	}
	return err
}

func (m *Calls) getName(kind ObjectKind, object uintptr, name abi.Text, length abi.Ptr[int32]) error {
	l, err := m.labelsOf(kind, object)
	if err == nil {
		length.Set(name.Put(l.name, abi.MaxObjectName))
	}
	return err
}

func (m *Calls) CommSetName(comm abi.Comm, name abi.Text) error {
	return m.setName(OfComm, uintptr(comm), name)
}

func (m *Calls) CommGetName(comm abi.Comm, name abi.Text, length abi.Ptr[int32]) error {
	return m.getName(OfComm, uintptr(comm), name, length)
}

func (m *Calls) TypeSetName(t abi.Datatype, name abi.Text) error {
	return m.setName(OfDatatype, uintptr(t), name)
}

func (m *Calls) TypeGetName(t abi.Datatype, name abi.Text, length abi.Ptr[int32]) error {
	return m.getName(OfDatatype, uintptr(t), name, length)
}
