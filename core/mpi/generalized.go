package mpi

import (
	"cmp"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// generalized is a request for an operation of the program's own, which says when that is complete.
type generalized struct {
	calls               *Calls
	language            Language
	query, free, cancel abi.Function
	extra               int
	complete            bool
}

// GrequestStart makes a generalized request. A function that is NULL is not called.
func (rs *Requests) GrequestStart(
	language Language, query, free, cancel abi.Function, extra int, request abi.Ptr[abi.Request],
) error {
	g := &generalized{calls: rs.calls, language: language, query: query, free: free, cancel: cancel, extra: extra}
	// It has no communicator, so its errors go where those of a call without one do.
	r := rs.track(g, rs.calls.Handlers.guardOf(OfComm, 0, nil), request)
	r.purpose.kind = generalizedPurpose
	return nil
}

// GrequestComplete says that a generalized request's operation is complete. The request may have been freed.
func (rs *Requests) GrequestComplete(handle abi.Request) error {
	r, err := rs.find(handle)
	if err != nil {
		return err
	}
	if g := rs.freedEarly[handle]; g != nil {
		delete(rs.freedEarly, handle)
		g.complete = true
		return rs.freeGeneralized(r, g)
	}
	g, isGeneralized := r.Request.(*generalized)
	if !isGeneralized || g.complete {
		return fault.New(abi.ErrRequest, "request is not a generalized request, or is complete already").
			Fix("pass each result of ryk_grequest_start once")
	}
	g.complete = true
	rs.calls.engine.Wake()
	return nil
}

// freeGeneralized keeps the handle of an incomplete request reserved, because the program will pass it once more.
func (rs *Requests) freeGeneralized(r *request, g *generalized) error {
	if g.complete {
		rs.pending.remove(r)
		return g.call("free_fn", g.free)
	}
	if rs.freedEarly == nil {
		rs.freedEarly = map[abi.Request]*generalized{}
	}
	rs.freedEarly[abi.Request(r.handle)] = g
	r.Request = nil
	return nil
}

// Done tells whether the program has said so.
func (g *generalized) Done() bool { return g.complete }

// Wait runs the query function, and then the free function.
func (g *generalized) Wait() (engine.Status, error) {
	if !g.complete && !g.calls.host.Lock.On {
		const cause = "the generalized request is not complete, so this call would never return"
		fault.Raise(fault.New(abi.ErrPending, cause).
			Fix("call ryk_grequest_complete first; for another thread to do that, ask for RYK_THREAD_MULTIPLE"))
	}
	g.calls.until(restful, g.Done)
	status, queryError := g.callQuery()
	freeError := g.call("free_fn", g.free)
	return status, cmp.Or(freeError, queryError)
}

// Cancel runs the cancel function. A caller that wants its error uses callCancel.
func (g *generalized) Cancel() { _ = g.callCancel() }

func (g *generalized) callCancel() error {
	return g.call("cancel_fn", g.cancel, g.number(int(abi.Flag(g.complete))))
}

// callQuery gives the function a status that is not on the goroutine's stack, which may move during the call.
func (g *generalized) callQuery() (engine.Status, error) {
	memory := datatype.NewSpare(int(unsafe.Sizeof(emptyStatus)))
	defer memory.Release()
	status := abi.Ptr[abi.Status](abi.AddrOf(memory.Bytes))
	status.Set(emptyStatus)
	err := g.call("query_fn", g.query, byValue(uintptr(status)))
	s := status.Ref()
	return engine.Status{Source: s.Source, Tag: s.Tag, Bytes: s.Bytes(), Cancelled: s.Cancelled()}, err
}

// number is an argument that C gets by value, and Fortran by address.
func (g *generalized) number(value int) argument {
	if g.language == C {
		return byValue(uintptr(value))
	}
	return byAddress(uintptr(value))
}

// call runs one of the request's functions. It gets the extra state first and, in Fortran, ierror last.
func (g *generalized) call(name string, function abi.Function, more ...argument) error {
	if function == 0 {
		return nil
	}
	arguments := append([]argument{g.number(g.extra)}, more...)
	ierror := len(arguments)
	if g.language != C {
		arguments = append(arguments, byAddress(abi.Success))
	}
	code, cells := g.calls.callBack(function, arguments...)
	if g.language != C {
		code = int(int32(cells[ierror]))
		g.extra = int(cells[0])
	}
	if code == abi.Success {
		return nil
	}
	return fault.New(code, "the generalized request's %s returned %d: %s", name, code, g.calls.host.Codes.Text(code)).
		Fix("see why that function fails, or have it return RYK_SUCCESS")
}
