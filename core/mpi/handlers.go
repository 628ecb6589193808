package mpi

import (
	"errors"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Handlers sets the error handler of every kind of object, and finds the one that an error goes to.
type Handlers struct {
	calls *Calls
}

// guard is an object's part in an error: its handler, and the handle that the handler is given.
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

// blame sends an error to this guard, whatever the call's arguments. It accepts nil.
func (g *guard) blame(err error) error {
	if err == nil {
		return nil
	}
	return blamed{error: err, guard: g}
}

// guardOf finds who gets an error of a call on an object, which may itself be the mistake.
func (hs *Handlers) guardOf(kind ObjectKind, handle uintptr, err error) *guard {
	if b, ok := errors.AsType[blamed](err); ok {
		return b.guard
	}
	if kind == OfFile {
		return hs.calls.Files.guardOf(abi.File(handle))
	}
	if o, err := hs.calls.object(kind, handle); err == nil && o.handler != nil {
		return &o.guard
	}
	// MPI 3 gives the errors of no object to the world's handler, and MPI 4 to self's.
	comms := &hs.calls.Comms
	if comms.self.isFatal() {
		return &comms.world.guard
	}
	return &comms.self.guard
}

// Survives passes a call's error to its object's handler. It reports false if that is to end the job.
func (m *Calls) Survives(kind ObjectKind, handle uintptr, err error) bool {
	g := m.Handlers.guardOf(kind, handle, err)
	if !g.handler.isPredefined() {
		m.host.DeferErrorHandler(g.handler.function, g.handle, fault.Class(err))
	}
	return !g.isFatal()
}

// raise passes one of the program's codes to a handler. It is an error only if that is to end the job.
func (hs *Handlers) raise(g *guard, code int) error {
	raised := fault.New(code, "the program raised error %d: %q", code, hs.calls.host.Codes.Text(code)).
		Fix("see why the program calls the error handler")
	err := g.blame(raised)
	if hs.calls.Survives(OfComm, 0, err) {
		return nil
	}
	return err
}

// CallErrhandler raises an error on an object.
func (hs *Handlers) CallErrhandler(kind ObjectKind, handle uintptr, code int) error {
	o, err := hs.calls.object(kind, handle)
	if err != nil {
		return err
	}
	return hs.raise(&o.guard, code)
}

// CreateErrhandler makes a handler from a function of the program's.
func (hs *Handlers) CreateErrhandler(kind ObjectKind, function abi.Function, out abi.Ptr[abi.Errhandler]) error {
	return hs.calls.host.Errhandlers.Create(kind, function, out)
}

// hold gives the program one more handle to free.
func (hs *Handlers) hold(h *handler) abi.Errhandler { return hs.calls.host.Errhandlers.hold(h) }

func (hs *Handlers) setHandler(g *guard, kind ObjectKind, handle abi.Errhandler) error {
	h, err := hs.calls.host.Errhandlers.findFor(kind, handle)
	if err == nil {
		g.handler = h
	}
	return err
}

// guardToBe is for a call that makes an object from no other. Its errors go to the handler that the object will have.
func (hs *Handlers) guardToBe(kind ObjectKind, null uintptr, errhandler abi.Errhandler) (*guard, error) {
	g := &guard{handle: null, handler: fatal}
	if errhandler == abi.ErrhandlerNull {
		return g, nil
	}
	return g, hs.setHandler(g, kind, errhandler)
}

// SetErrhandler gives an object a handler.
func (hs *Handlers) SetErrhandler(kind ObjectKind, handle uintptr, errhandler abi.Errhandler) error {
	o, err := hs.calls.object(kind, handle)
	if err != nil {
		return err
	}
	return hs.setHandler(&o.guard, kind, errhandler)
}

// GetErrhandler gives an object's handler, which the program is to free.
func (hs *Handlers) GetErrhandler(kind ObjectKind, handle uintptr, errhandler abi.Ptr[abi.Errhandler]) error {
	o, err := hs.calls.object(kind, handle)
	if err != nil {
		return err
	}
	held := hs.hold(o.handler)
	return give(nil, errhandler, held)
}
