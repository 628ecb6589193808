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
	pending    requestTable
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
	// site is where the program made it.
	site abi.CallSite
	slot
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
	if rs.pending.free == nil {
		rs.pending.grow()
	}
	r := rs.pending.take()
	r.Request = started
	r.guard = g
	r.purpose.kind = otherPurpose
	r.site = rs.calls.host.Answers.CallSite
	*out.Ref() = abi.Request(r.handle)
	return r
}

// keep gives the program a handle for a persistent operation, which is inactive.
func (rs *Requests) keep(operation persistent, g *guard, out abi.Ptr[abi.Request]) *request {
	r := rs.track(nil, g, out)
	r.persistent = operation
	return r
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

func (rs *Requests) find(handle abi.Request) (*request, error) {
	if r := rs.pending.get(handle); r != nil {
		return r, nil
	}
	return nil, badRequest("request", handle)
}

// checkList checks an array in which null requests are allowed.
func (rs *Requests) checkList(count int, requests abi.Ptr[abi.Request]) ([]abi.Request, error) {
	if count < 0 || count > 0 && abi.Addr(requests) < abi.FirstValid {
		a := rs.calls.checker()
		array(&a, "requests", requests, "count", count)
		return nil, a.err
	}
	handles := requests.Slice(count)
	for i, handle := range handles {
		if rs.pending.get(handle) == nil && handle != abi.RequestNull {
			return nil, badRequest(fmt.Sprintf("requests[%d]", i), handle)
		}
	}
	return handles, nil
}

// Start starts a persistent request.
func (rs *Requests) Start(pointer abi.Ptr[abi.Request]) error {
	handle := *pointer.Ref()
	r := rs.pending.get(handle)
	if r == nil || r.persistent == nil || r.Request != nil {
		return cannotStart(r, handle)
	}
	started, err := r.persistent.start()
	if err != nil {
		return r.guard.blame(err)
	}
	r.Request = started
	return nil
}

func cannotStart(r *request, handle abi.Request) error {
	switch {
	case r == nil && handle != abi.RequestNull:
		return badRequest("request", handle)
	case r == nil || r.persistent == nil:
		return fault.New(abi.ErrRequest, "request %s is not persistent", abi.Name(handle)).
			Fix("make it with a call such as ryk_send_init or ryk_recv_init")
	}
	return r.guard.blame(fault.New(abi.ErrRequest, "request %s is under way already", abi.Name(handle)).
		Fix("wait for it before each new start"))
}

// Startall starts persistent requests, in order.
func (rs *Requests) Startall(count int, requests abi.Ptr[abi.Request]) error {
	_, err := rs.checkList(count, requests)
	for i := 0; i < count && err == nil; i++ {
		err = rs.Start(requests.At(i))
	}
	return err
}

// RequestFree frees a request. Its operation goes on.
func (rs *Requests) RequestFree(pointer abi.Ptr[abi.Request]) error {
	r, err := rs.find(*pointer.Ref())
	if err != nil {
		return err
	}
	if _, isPartitioned := r.persistent.(*partitioned); isPartitioned && r.isActive() {
		return r.guard.blame(activePartitioned("freed"))
	}
	pointer.Set(abi.RequestNull)
	if g, isGeneralized := r.Request.(*generalized); isGeneralized {
		return rs.freeGeneralized(r, g)
	}
	if r.isActive() {
		unwatched := rs.calls.PointToPoint.stopWatching(r.Request)
		rs.background.add(&backgroundOperation{request: unwatched})
	}
	if r.persistent != nil {
		r.persistent.free()
		r.persistent = nil
	}
	rs.pending.remove(r)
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
