package mpi

import (
	"sync"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Errhandlers owns the handles of error handlers. A session's handler is made before any engine has started,
// so they have a lock of their own. The zero value is ready.
type Errhandlers struct {
	mu   sync.Mutex
	made table[abi.Errhandler, *handler]
}

// handler lives as long as an object has it, even if the program has freed every handle.
type handler struct {
	handle abi.Errhandler
	kind   ObjectKind
	// function is 0 for the predefined handlers.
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

func (h *handler) isPredefined() bool { return h.function == 0 }

// Create makes a handler from a function of the program's.
func (es *Errhandlers) Create(kind ObjectKind, function abi.Function, errhandler abi.Ptr[abi.Errhandler]) error {
	if function == 0 {
		return NullArgument("the handler's function")
	}
	handle := es.hold(&handler{kind: kind, function: function})
	return give(nil, errhandler, handle)
}

// hold gives the program one more handle to free.
func (es *Errhandlers) hold(h *handler) abi.Errhandler {
	if h.isPredefined() {
		return h.handle
	}
	es.mu.Lock()
	defer es.mu.Unlock()
	if h.held == 0 {
		es.made.skip = handlerGeneration
		handle, entry := es.made.add("error handlers")
		h.handle = handle
		*entry = h
	}
	h.held++
	return h.handle
}

// Free takes back one handle.
func (es *Errhandlers) Free(errhandler abi.Ptr[abi.Errhandler]) error {
	es.mu.Lock()
	defer es.mu.Unlock()
	h, err := es.find(*errhandler.Ref())
	if err == nil && !h.isPredefined() {
		h.held--
		if h.held == 0 {
			es.made.remove(h.handle)
		}
	}
	return give(err, errhandler, abi.ErrhandlerNull)
}

// find needs the lock.
func (es *Errhandlers) find(handle abi.Errhandler) (*handler, error) {
	for _, h := range []*handler{fatal, aborts, returns} {
		if h.handle == handle {
			return h, nil
		}
	}
	if h := es.made.get(handle); h != nil {
		return *h, nil
	}
	err := fault.New(abi.ErrErrhandler, "errhandler is %s, which is not an error handler", abi.Name(handle)).
		Fix("pass RYK_ERRORS_ARE_FATAL, RYK_ERRORS_RETURN, or a handler that the program has made and not freed")
	return nil, orRecompile(err, handle)
}

// findFor finds a handler that suits a kind of object.
func (es *Errhandlers) findFor(kind ObjectKind, handle abi.Errhandler) (*handler, error) {
	es.mu.Lock()
	defer es.mu.Unlock()
	h, err := es.find(handle)
	if err == nil && !h.isPredefined() && h.kind != kind {
		return nil, fault.New(abi.ErrErrhandler, "errhandler was made for %v", h.kind).Fix("make one for %v", kind)
	}
	return h, err
}
