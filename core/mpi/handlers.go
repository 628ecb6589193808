package mpi

import (
	"errors"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Handlers owns the error handlers of every kind of object.
type Handlers struct {
	calls *Calls
	made  table[abi.Errhandler, *handler]
}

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
	// MPI 3 gives such errors to the world's handler, and MPI 4 to self's.
	if hs.calls.Comms.self.isFatal() {
		return &hs.calls.Comms.world.guard
	}
	return &hs.calls.Comms.self.guard
}

// Survives passes a call's error to its object's handler. It reports false if that is to end the job.
func (m *Calls) Survives(kind ObjectKind, handle uintptr, err error) bool {
	g := m.Handlers.guardOf(kind, handle, err)
	switch function := g.handler.function; {
	case function == 0:
	case m.host.DeferErrorHandler != nil:
		m.host.DeferErrorHandler(function, g.handle, fault.Class(err))
	default:
		m.callBack(g.handler.function, byAddress(g.handle), byAddress(uintptr(fault.Class(err))))
	}
	return !g.isFatal()
}

func (hs *Handlers) raise(g *guard, code int) error {
	err := g.blame(fault.New(code, "the program raised error %d: %s", code, hs.calls.host.Codes.Text(code)).Fix("see why the program calls the error handler"))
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

func (hs *Handlers) CreateErrhandler(kind ObjectKind, function abi.Function, errhandler abi.Ptr[abi.Errhandler]) error {
	if function == 0 {
		return NullArgument("the handler's function")
	}
	return give(nil, errhandler, hs.hold(&handler{kind: kind, function: function}))
}

// hold gives the program one more handle to free.
func (hs *Handlers) hold(h *handler) abi.Errhandler {
	if h.function != 0 {
		if h.held++; h.held == 1 {
			var entry **handler
			h.handle, entry = hs.made.add("error handlers")
			*entry = h
		}
	}
	return h.handle
}

func (hs *Handlers) findHandler(handle abi.Errhandler) (*handler, error) {
	for _, h := range []*handler{fatal, aborts, returns} {
		if h.handle == handle {
			return h, nil
		}
	}
	if h := hs.made.get(handle); h != nil {
		return *h, nil
	}
	return nil, fault.New(abi.ErrErrhandler, "errhandler is %s, which is not an error handler", abi.Name(handle)).
		Fix("pass RYK_ERRORS_ARE_FATAL, RYK_ERRORS_RETURN, or a handler that the program has made and not freed")
}

func (hs *Handlers) setHandler(g *guard, kind ObjectKind, handle abi.Errhandler) error {
	h, err := hs.findHandler(handle)
	switch {
	case err != nil:
		return err
	case h.function != 0 && h.kind != kind:
		return fault.New(abi.ErrErrhandler, "errhandler was made for %v", h.kind).Fix("make one for %v", kind)
	}
	g.handler = h
	return nil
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
	errhandler.Set(hs.hold(o.handler))
	return nil
}

func (hs *Handlers) ErrhandlerFree(errhandler abi.Ptr[abi.Errhandler]) error {
	h, err := hs.findHandler(*errhandler.Ref())
	if err == nil && h.function != 0 {
		if h.held--; h.held == 0 {
			hs.made.remove(h.handle)
		}
	}
	return give(err, errhandler, abi.ErrhandlerNull)
}
