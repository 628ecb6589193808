package comm

import (
	"fmt"
	"unsafe"

	"rankyoke/core/abi"
	"rankyoke/core/engine"
	"rankyoke/core/fault"
)

type request struct {
	engine.Request
	comm abi.Comm
}

func (m *Calls) track(started engine.Request, comm abi.Comm, out abi.Ptr[abi.Request]) {
	handle, r := m.requests.add()
	if r == nil {
		fault.Raise(fault.New(abi.ErrNoMem, "this rank has %d pending requests, which is the limit", maxHandles).
			Fix("complete each request with ryk_wait or ryk_test"))
	}
	*r = request{started, comm}
	*out.Ref() = handle
}

// await completes a request. As in MPI, it leaves the status's error field alone.
func await(r engine.Request, status abi.Ptr[abi.Status]) error {
	got, err := r.Wait()
	if status != 0 {
		s := status.Ref()
		s.Source, s.Tag = int32(got.Source), int32(got.Tag)
		s.SetBytes(got.Bytes)
	}
	return err
}

func badRequest(name string, handle abi.Request) error {
	return fault.New(abi.ErrRequest, "%s is %s, which is not a pending request", name, abi.Name(handle)).
		Fix("complete each request once, and set unused ones to RYK_REQUEST_NULL")
}

func (m *Calls) Wait(request abi.Ptr[abi.Request], status abi.Ptr[abi.Status]) error {
	return m.complete(request.Ref(), status)
}

func (m *Calls) complete(handle *abi.Request, status abi.Ptr[abi.Status]) error {
	if *handle == abi.RequestNull {
		if status != 0 {
			*status.Ref() = abi.Status{Source: abi.AnySource, Tag: abi.AnyTag}
		}
		return nil
	}
	r := m.requests.get(*handle)
	if r == nil {
		return badRequest("request", *handle)
	}
	err := blame(await(r.Request, status), r.comm)
	m.requests.remove(*handle)
	*handle = abi.RequestNull
	return err
}

func (m *Calls) Test(request abi.Ptr[abi.Request], flag abi.Ptr[int32], status abi.Ptr[abi.Status]) error {
	r := m.requests.get(*request.Ref())
	done := r == nil || r.Test()
	if *flag.Ref() = abi.Flag(done); !done {
		return nil
	}
	return m.complete(request.Ref(), status)
}

func (m *Calls) Waitall(count int, requests abi.Ptr[abi.Request], statuses abi.Ptr[abi.Status]) error {
	switch {
	case count < 0:
		return badCount("count", count)
	case count > 0 && requests == 0:
		return NullArgument("requests")
	}
	handles := requests.Slice(count)
	for i, handle := range handles {
		if handle != abi.RequestNull && m.requests.get(handle) == nil {
			return badRequest(fmt.Sprintf("requests[%d]", i), handle)
		}
	}
	var first error
	for i := range handles {
		status := statuses
		if status != 0 {
			status += abi.Ptr[abi.Status](uintptr(i) * unsafe.Sizeof(abi.Status{}))
		}
		err := m.complete(&handles[i], status)
		if err != nil && first == nil {
			// A fatal error is reported now, because the other requests may never complete.
			blamed, _ := err.(Blamed)
			if !m.ReturnsErrors(blamed.Comm) {
				return err
			}
			first = blame(fault.New(abi.ErrInStatus, "requests[%d]: %v", i, err), blamed.Comm)
			for j := 0; j < i && statuses != 0; j++ {
				statuses.Slice(count)[j].Error = abi.Success
			}
		}
		if first != nil && status != 0 {
			status.Ref().Error = int32(fault.Class(err))
		}
	}
	return first
}
