package mpi

import (
	"rankyoke/core/base/abi"
)

// ObjectKind is a kind of object that can have an error handler, attributes, a name or hints.
type ObjectKind int

// The kinds.
const (
	OfComm ObjectKind = iota
	OfDatatype
	OfFile
	OfWindow
	OfSession
)

// String names the objects of a kind, in the plural.
func (k ObjectKind) String() string {
	return [...]string{"communicators", "datatypes", "files", "windows", "sessions"}[k]
}

// object is what all those kinds have in common. Attributes, Infos and Handlers serve any owner that embeds it.
type object struct {
	guard
	name  string
	hints hints
	// attributes are in the order of setting.
	attributes []*attribute
	// predefined holds the attributes that the program can only read, by key.
	predefined map[int]*attribute
}

func newObject[H ~uintptr](handle H, h *handler) object {
	return object{guard: guard{handle: uintptr(handle), handler: h}}
}

// object asks the owner of a kind for one of its objects.
func (m *Calls) object(kind ObjectKind, handle uintptr) (*object, error) {
	switch kind {
	case OfComm:
		a := m.check(abi.Comm(handle))
		return &a.comm.object, a.err
	case OfDatatype:
		return m.Types.object(abi.Datatype(handle))
	case OfFile:
		return m.Files.object(abi.File(handle))
	case OfWindow:
		return m.Windows.object(handle)
	}
	return m.Sessions.object(abi.Session(handle))
}
