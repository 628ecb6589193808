package mpi

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
)

// Requests owns the requests, whichever owner started them, and the statuses.
type Requests struct {
	calls   *Calls
	pending table[abi.Request, request]
}

// persistent is a checked operation that can be started many times.
type persistent interface {
	// start begins it once more. The request of the previous start has been completed.
	start() (engine.Request, error)
	// free lets go of what it holds. A start that is under way must still complete.
	free()
}

type request struct {
	// Request is nil while a persistent request is inactive.
	engine.Request
	guard      *guard
	persistent persistent
	purpose    purpose
}

// purpose is what a report can say of a request. Collectives and file accesses leave it zero.
type purpose struct {
	peer, tag int32
	message   bool
	mode      Mode
}

func (p purpose) String() string {
	switch {
	case !p.message:
		return "a collective or a file access"
	case p.mode == incoming:
		return deadlock.Message{Peer: int(p.peer), Tag: int(p.tag)}.Receive()
	}
	return fmt.Sprintf("a send to rank %d with tag %d", p.peer, p.tag)
}

// track gives the program a handle for an operation under way, whose errors go to a guard.
func (rs *Requests) track(started engine.Request, g *guard, out abi.Ptr[abi.Request]) *request {
	handle, r := rs.pending.add("requests")
	r.Request, r.guard, *out.Ref() = started, g, handle
	return r
}

// keep gives the program a handle for a persistent operation, which is inactive.
func (rs *Requests) keep(operation persistent, g *guard, out abi.Ptr[abi.Request]) *request {
	r := rs.track(nil, g, out)
	r.persistent = operation
	return r
}

// trackOrAwait serves a call and its blocking form, which has no request.
func (rs *Requests) trackOrAwait(started engine.Request, g *guard, out abi.Ptr[abi.Request], status abi.Ptr[abi.Status]) error {
	if out == 0 {
		return await(started, status)
	}
	rs.track(started, g, out)
	return nil
}

func await(r engine.Request, status abi.Ptr[abi.Status]) error {
	got, err := r.Wait()
	report(got, status)
	return err
}

func badRequest(name string, handle abi.Request) error {
	return fault.New(abi.ErrRequest, "%s is %s, which is not a pending request", name, abi.Name(handle)).
		Fix("complete each request once, and set unused ones to RYK_REQUEST_NULL")
}

func (rs *Requests) findRequest(handle abi.Request) (*request, error) {
	if r := rs.pending.get(handle); r != nil {
		return r, nil
	}
	return nil, badRequest("request", handle)
}

// requestList checks an array in which null requests are allowed.
func (rs *Requests) requestList(count int, requests abi.Ptr[abi.Request]) ([]abi.Request, error) {
	a := rs.calls.checker()
	handles := array(&a, "requests", requests, "count", count)
	for i, handle := range handles {
		if handle != abi.RequestNull && rs.pending.get(handle) == nil {
			return nil, badRequest(fmt.Sprintf("requests[%d]", i), handle)
		}
	}
	return handles, a.err
}

func (rs *Requests) Startall(count int, requests abi.Ptr[abi.Request]) error {
	handles, err := rs.requestList(count, requests)
	for _, handle := range handles {
		r := rs.pending.get(handle)
		if r == nil || r.Request != nil {
			return fault.New(abi.ErrRequest, "request %s is not persistent, or is under way already", abi.Name(handle)).
				Fix("make it with ryk_send_init or ryk_recv_init, and wait for it before each new start")
		}
		started, err := r.persistent.start()
		if err != nil {
			return r.guard.blame(err)
		}
		r.Request = started
	}
	return err
}

func (rs *Requests) RequestFree(pointer abi.Ptr[abi.Request]) error {
	r, err := rs.findRequest(*pointer.Ref())
	if err != nil {
		return err
	}
	if r.Request != nil {
		rs.calls.PointToPoint.unattended.add(background{Request: rs.calls.PointToPoint.unguard(r.Request)})
	}
	if r.persistent != nil {
		r.persistent.free()
	}
	rs.pending.remove(*pointer.Ref())
	return give(nil, pointer, abi.RequestNull)
}

func (rs *Requests) Cancel(pointer abi.Ptr[abi.Request]) error {
	r, err := rs.findRequest(*pointer.Ref())
	if err == nil && r.Request != nil {
		r.Cancel()
	}
	return err
}

func (rs *Requests) RequestGetStatus(handle abi.Request, flag abi.Ptr[int32], status abi.Ptr[abi.Status]) error {
	r, err := rs.findRequest(handle)
	if handle == abi.RequestNull || err == nil && r.Request == nil {
		status.Set(emptyStatus)
		return give(nil, flag, 1)
	}
	if err != nil || !rs.calls.until(Once, r.Done) {
		return give(err, flag, 0)
	}
	finished := new(engine.Finished)
	finished.Status, finished.Err = r.Wait()
	r.Request = finished
	flag.Set(1)
	return r.guard.blame(await(finished, status))
}
