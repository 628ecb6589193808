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
	calls      *Calls
	pending    table[abi.Request, request]
	background background
	// freedEarly holds the generalized requests that the program has freed and not yet completed.
	freedEarly map[abi.Request]*generalized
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
	// guard gets the operation's errors.
	guard      *guard
	persistent persistent
	purpose    purpose
}

func (r *request) isActive() bool { return r != nil && r.Request != nil }

// purpose is what a report can say of a request.
type purpose struct {
	kind purposeKind
	// peer and tag are those of a message.
	peer, tag int32
}

type purposeKind uint8

const (
	otherPurpose purposeKind = iota
	sendPurpose
	receivePurpose
	sendrecvPurpose
	matchedPurpose
	partitionedSendPurpose
	partitionedReceivePurpose
	flushPurpose
	filePurpose
	generalizedPurpose
)

func (p *purpose) setMessage(kind purposeKind, peer, tag int) {
	p.kind = kind
	p.peer = int32(peer)
	p.tag = int32(tag)
}

// String describes the operation.
func (p purpose) String() string {
	asReceive := deadlock.Message{Peer: int(p.peer), Tag: int(p.tag)}
	switch p.kind {
	case sendPurpose:
		return fmt.Sprintf("a send to rank %d with tag %d", p.peer, p.tag)
	case receivePurpose:
		return asReceive.Receive()
	case sendrecvPurpose:
		return "a send together with " + asReceive.Receive()
	case matchedPurpose:
		return "a receive of a probed message"
	case partitionedSendPurpose:
		return fmt.Sprintf("a partitioned send to rank %d with tag %d", p.peer, p.tag)
	case partitionedReceivePurpose:
		return fmt.Sprintf("a partitioned receive from rank %d with tag %d", p.peer, p.tag)
	case flushPurpose:
		return "a flush of buffered sends"
	case filePurpose:
		return "a file access"
	case generalizedPurpose:
		return "a generalized request"
	}
	return "a collective or a one-sided access"
}

// track gives the program a handle for an operation under way, whose errors go to a guard.
func (rs *Requests) track(started engine.Request, g *guard, out abi.Ptr[abi.Request]) *request {
	handle, r := rs.pending.add("requests")
	r.Request = started
	r.guard = g
	*out.Ref() = handle
	return r
}

// keep gives the program a handle for a persistent operation, which is inactive.
func (rs *Requests) keep(operation persistent, g *guard, out abi.Ptr[abi.Request]) *request {
	r := rs.track(nil, g, out)
	r.persistent = operation
	return r
}

// trackOrAwait serves a call and its blocking form, which has no request.
func (rs *Requests) trackOrAwait(
	started engine.Request, g *guard, out abi.Ptr[abi.Request], status abi.Ptr[abi.Status],
) error {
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
	err := fault.New(abi.ErrRequest, "%s is %s, which is not a pending request", name, abi.Name(handle)).
		Fix("complete each request once, and set unused ones to RYK_REQUEST_NULL")
	return orRecompile(err, handle)
}

func (rs *Requests) find(handle abi.Request) (*request, error) {
	if r := rs.pending.get(handle); r != nil {
		return r, nil
	}
	return nil, badRequest("request", handle)
}

// checkList checks an array in which null requests are allowed.
func (rs *Requests) checkList(count int, requests abi.Ptr[abi.Request]) ([]abi.Request, error) {
	a := rs.calls.checker()
	handles := array(&a, "requests", requests, "count", count)
	for i, handle := range handles {
		if handle != abi.RequestNull && rs.pending.get(handle) == nil {
			return nil, badRequest(fmt.Sprintf("requests[%d]", i), handle)
		}
	}
	return handles, a.err
}

// Startall starts persistent requests, in order.
func (rs *Requests) Startall(count int, requests abi.Ptr[abi.Request]) error {
	handles, err := rs.checkList(count, requests)
	if err != nil {
		return err
	}
	for _, handle := range handles {
		r := rs.pending.get(handle)
		if r == nil || r.persistent == nil {
			return fault.New(abi.ErrRequest, "request %s is not persistent", abi.Name(handle)).
				Fix("make it with a call such as ryk_send_init or ryk_recv_init")
		}
		if r.isActive() {
			return r.guard.blame(fault.New(abi.ErrRequest, "request %s is under way already", abi.Name(handle)).
				Fix("wait for it before each new start"))
		}
		started, err := r.persistent.start()
		if err != nil {
			return r.guard.blame(err)
		}
		r.Request = started
	}
	return nil
}

// RequestFree frees a request. Its operation goes on.
func (rs *Requests) RequestFree(pointer abi.Ptr[abi.Request]) error {
	handle := *pointer.Ref()
	r, err := rs.find(handle)
	if err != nil {
		return err
	}
	if _, isPartitioned := r.persistent.(*partitioned); isPartitioned && r.isActive() {
		return r.guard.blame(activePartitioned("freed"))
	}
	pointer.Set(abi.RequestNull)
	if g, isGeneralized := r.Request.(*generalized); isGeneralized {
		return rs.freeGeneralized(handle, g)
	}
	if r.isActive() {
		unwatched := rs.calls.PointToPoint.stopWatching(r.Request)
		rs.background.add(&backgroundOperation{request: unwatched})
	}
	if r.persistent != nil {
		r.persistent.free()
	}
	rs.pending.remove(handle)
	return nil
}

// Cancel withdraws a send or a receive that has not been matched.
func (rs *Requests) Cancel(pointer abi.Ptr[abi.Request]) error {
	r, err := rs.find(*pointer.Ref())
	if err != nil || !r.isActive() {
		return err
	}
	if _, isPartitioned := r.persistent.(*partitioned); isPartitioned {
		return r.guard.blame(activePartitioned("cancelled"))
	}
	if g, isGeneralized := r.Request.(*generalized); isGeneralized {
		return g.callCancel()
	}
	r.Cancel()
	return nil
}
