package mpi

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

type request struct {
	// Request is nil while a persistent request is inactive.
	engine.Request
	guard      *guard
	persistent *transfer
	purpose    purpose
}

func (m *Calls) track(started engine.Request, g *guard, out abi.Ptr[abi.Request]) *request {
	handle, r := m.requests.add("requests")
	r.Request, r.guard, *out.Ref() = started, g, handle
	return r
}

// trackOrAwait serves a call and its blocking form, which has no request.
func (m *Calls) trackOrAwait(started engine.Request, g *guard, out abi.Ptr[abi.Request], status abi.Ptr[abi.Status]) error {
	if out == 0 {
		return await(started, status)
	}
	m.track(started, g, out)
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

func (m *Calls) findRequest(handle abi.Request) (*request, error) {
	if r := m.requests.get(handle); r != nil {
		return r, nil
	}
	return nil, badRequest("request", handle)
}

// requestList checks an array in which null requests are allowed.
func (m *Calls) requestList(count int, requests abi.Ptr[abi.Request]) ([]abi.Request, error) {
	a := m.checker()
	handles := array(&a, "requests", requests, "count", count)
	for i, handle := range handles {
		if handle != abi.RequestNull && m.requests.get(handle) == nil {
			return nil, badRequest(fmt.Sprintf("requests[%d]", i), handle)
		}
	}
	return handles, a.err
}

func (m *Calls) Startall(count int, requests abi.Ptr[abi.Request]) error {
	handles, err := m.requestList(count, requests)
	for _, handle := range handles {
		r := m.requests.get(handle)
		if r == nil || r.Request != nil {
			return fault.New(abi.ErrRequest, "request %s is not persistent, or is under way already", abi.Name(handle)).
				Fix("make it with ryk_send_init or ryk_recv_init, and wait for it before each new start")
		}
		started, err := m.start(r.persistent)
		if err != nil {
			return r.guard.blame(err)
		}
		r.Request = started
	}
	return err
}

func (m *Calls) RequestFree(pointer abi.Ptr[abi.Request]) error {
	r, err := m.findRequest(*pointer.Ref())
	if err != nil {
		return err
	}
	if r.Request != nil {
		m.unattended.add(background{Request: m.unguard(r.Request)})
	}
	if r.persistent != nil {
		r.persistent.comm.release()
	}
	m.requests.remove(*pointer.Ref())
	return give(nil, pointer, abi.RequestNull)
}

func (m *Calls) Cancel(pointer abi.Ptr[abi.Request]) error {
	r, err := m.findRequest(*pointer.Ref())
	if err == nil && r.Request != nil {
		r.Cancel()
	}
	return err
}

func (m *Calls) RequestGetStatus(handle abi.Request, flag abi.Ptr[int32], status abi.Ptr[abi.Status]) error {
	r, err := m.findRequest(handle)
	if handle == abi.RequestNull || err == nil && r.Request == nil {
		status.Set(emptyStatus)
		return give(nil, flag, 1)
	}
	if err != nil || !m.until(Once, r.Done) {
		return give(err, flag, 0)
	}
	finished := new(engine.Finished)
	finished.Status, finished.Err = r.Wait()
	r.Request = finished
	flag.Set(1)
	return r.guard.blame(await(finished, status))
}
