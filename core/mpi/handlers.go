package mpi

import (
	"errors"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// ObjectKind is a kind of object that can have an error handler or attributes.
type ObjectKind int

// The kinds.
const (
	OfComm ObjectKind = iota
	OfDatatype
	OfFile
)

func (k ObjectKind) String() string { return [...]string{"communicators", "datatypes", "files"}[k] }

type handler struct {
	handle   abi.Errhandler
	kind     ObjectKind
	function abi.Function
	// held counts the program's copies of the handle.
	held int
}

var (
	fatal   = &handler{handle: abi.ErrorsAreFatal}
	aborts  = &handler{handle: abi.ErrorsAbort}
	returns = &handler{handle: abi.ErrorsReturn}
	// returnsByDefault is that of files, as long as the program has not shown that it knows.
	returnsByDefault = &handler{handle: abi.ErrorsReturn}
)

// guard is an object's part in an error.
type guard struct {
	handle  uintptr
	handler *handler
}

func (g *guard) isFatal() bool { return g.handler == fatal || g.handler == aborts }

// blamed is an error whose handler is that of an object that is not among the call's arguments.
type blamed struct {
	error
	guard *guard
}

func (b blamed) Unwrap() error { return b.error }

func (g *guard) blame(err error) error {
	if err == nil {
		return nil
	}
	return blamed{err, g}
}

func (m *Calls) guardOf(kind ObjectKind, handle uintptr, err error) *guard {
	if b, ok := errors.AsType[blamed](err); ok {
		return b.guard
	}
	if kind == OfFile {
		if f := m.Files.open.get(abi.File(handle)); f != nil {
			return &(*f).guard
		}
		return &m.Files.unopened
	}
	if c := m.find(abi.Comm(handle)); c != nil {
		return &c.guard
	}
	// MPI 3 gives such errors to the world's handler, and MPI 4 to self's.
	if m.self.isFatal() {
		return &m.world.guard
	}
	return &m.self.guard
}

// Survives passes a call's error to its object's handler. It reports false if that is to end the job.
func (m *Calls) Survives(kind ObjectKind, handle uintptr, err error) bool {
	g := m.guardOf(kind, handle, err)
	if g.handler.function != 0 {
		m.callBack(g.handler.function, byAddress(g.handle), byAddress(uintptr(fault.Class(err))))
	}
	return !g.isFatal()
}

func (m *Calls) raise(g *guard, code int) error {
	err := g.blame(fault.New(code, "the program raised error %d: %s", code, m.host.Codes.Text(code)).Fix("see why the program calls the error handler"))
	if m.Survives(OfComm, 0, err) {
		return nil
	}
	return err
}

func (m *Calls) CommCallErrhandler(comm abi.Comm, code int) error {
	a := m.check(comm)
	if a.err != nil {
		return a.err
	}
	return m.raise(&a.comm.guard, code)
}

func (m *Calls) CreateErrhandler(kind ObjectKind, function abi.Function, errhandler abi.Ptr[abi.Errhandler]) error {
	if function == 0 {
		return NullArgument("the handler's function")
	}
	return give(nil, errhandler, m.hold(&handler{kind: kind, function: function}))
}

// hold gives the program one more handle to free.
func (m *Calls) hold(h *handler) abi.Errhandler {
	if h.function != 0 {
		if h.held++; h.held == 1 {
			var entry **handler
			h.handle, entry = m.handlers.add("error handlers")
			*entry = h
		}
	}
	return h.handle
}

func (m *Calls) findHandler(handle abi.Errhandler) (*handler, error) {
	for _, h := range []*handler{fatal, aborts, returns} {
		if h.handle == handle {
			return h, nil
		}
	}
	if h := m.handlers.get(handle); h != nil {
		return *h, nil
	}
	return nil, fault.New(abi.ErrErrhandler, "errhandler is %s, which is not an error handler", abi.Name(handle)).
		Fix("pass RYK_ERRORS_ARE_FATAL, RYK_ERRORS_RETURN, or a handler that the program has made and not freed")
}

func (m *Calls) setHandler(g *guard, kind ObjectKind, handle abi.Errhandler) error {
	h, err := m.findHandler(handle)
	switch {
	case err != nil:
		return err
	case h.function != 0 && h.kind != kind:
		return fault.New(abi.ErrErrhandler, "errhandler was made for %v", h.kind).Fix("make one for %v", kind)
	}
	g.handler = h
	return nil
}

func (m *Calls) CommSetErrhandler(comm abi.Comm, errhandler abi.Errhandler) error {
	a := m.check(comm)
	if a.err != nil {
		return a.err
	}
	return m.setHandler(&a.comm.guard, OfComm, errhandler)
}

func (m *Calls) CommGetErrhandler(comm abi.Comm, errhandler abi.Ptr[abi.Errhandler]) error {
	a := m.check(comm)
	if a.err == nil {
		errhandler.Set(m.hold(a.comm.handler))
	}
	return a.err
}

func (m *Calls) ErrhandlerFree(errhandler abi.Ptr[abi.Errhandler]) error {
	h, err := m.findHandler(*errhandler.Ref())
	if err == nil && h.function != 0 {
		if h.held--; h.held == 0 {
			m.handlers.remove(h.handle)
		}
	}
	return give(err, errhandler, abi.ErrhandlerNull)
}
