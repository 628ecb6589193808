package mpi

import "rankyoke/core/base/abi"

// StatusField is one of the fields of a status that a program may use.
type StatusField int

// The fields.
const (
	StatusSource StatusField = iota
	StatusTag
	StatusError
)

func (f StatusField) of(status *abi.Status) *int32 {
	switch f {
	case StatusSource:
		return &status.Source
	case StatusTag:
		return &status.Tag
	}
	return &status.Error
}

// GetStatusField gives a field of a status.
func (m *Calls) GetStatusField(field StatusField, status abi.Ptr[abi.Status], value abi.Ptr[int32]) error {
	value.Set(*field.of(status.Ref()))
	return nil
}

// SetStatusField sets a field of a status.
func (m *Calls) SetStatusField(field StatusField, status abi.Ptr[abi.Status], value int) error {
	*field.of(status.Ref()) = int32(value)
	return nil
}

// ConvertStatus copies a status from one language's form to another's. They have the same layout.
func (m *Calls) ConvertStatus(from, to abi.Ptr[abi.Status]) error {
	to.Set(*from.Ref())
	return nil
}
