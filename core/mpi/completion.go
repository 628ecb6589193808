package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// complete waits for a request, and frees it unless it is persistent.
func (rs *Requests) complete(handle *abi.Request, status abi.Ptr[abi.Status]) error {
	r := rs.pending.get(*handle)
	if r == nil && *handle != abi.RequestNull {
		return badRequest("request", *handle)
	}
	if r == nil || r.Request == nil {
		status.Set(emptyStatus)
		return nil
	}
	err := r.guard.blame(await(r.Request, status))
	if r.Request = nil; r.persistent == nil {
		rs.pending.remove(*handle)
		*handle = abi.RequestNull
	}
	return err
}

// state tells whether a request is under way, and whether completing it would return at once.
func (rs *Requests) state(handle abi.Request) (active, ready bool) {
	r := rs.pending.get(handle)
	active = r != nil && r.Request != nil
	return active, !active || r.Done()
}

func (rs *Requests) Wait(request abi.Ptr[abi.Request], status abi.Ptr[abi.Status]) error {
	return rs.complete(request.Ref(), status)
}

func (rs *Requests) Test(request abi.Ptr[abi.Request], flag abi.Ptr[int32], status abi.Ptr[abi.Status]) error {
	ready := rs.allReady(request.Slice(1))
	if flag.Set(abi.Flag(ready)); !ready {
		return nil
	}
	return rs.complete(request.Ref(), status)
}

func (rs *Requests) allReady(handles []abi.Request) bool {
	return rs.calls.until(Once, func() bool {
		for ; len(handles) > 0; handles = handles[1:] {
			if _, ready := rs.state(handles[0]); !ready {
				return false
			}
		}
		return true
	})
}

// batch completes several requests. Only if one fails do the statuses get error codes.
type batch struct {
	statuses abi.Ptr[abi.Status]
	count    int
	err      error
}

// add reports false for a fatal error, which is reported at once because the other requests may never complete.
func (b *batch) add(m *Calls, handles []abi.Request, i int) bool {
	status := b.statuses.At(b.count)
	err := m.Requests.complete(&handles[i], status)
	if b.count++; err != nil && b.err == nil {
		g := m.Handlers.guardOf(OfComm, 0, err)
		if b.err = err; g.isFatal() {
			return false
		}
		b.err = g.blame(fault.New(abi.ErrInStatus, "requests[%d]: %v", i, err))
		for j := 0; j < b.count && status != 0; j++ {
			b.statuses.At(j).Ref().Error = abi.Success
		}
	}
	if b.err != nil && status != 0 {
		status.Ref().Error = int32(fault.Class(err))
	}
	return true
}

func (rs *Requests) completeAll(handles []abi.Request, statuses abi.Ptr[abi.Status]) error {
	b := batch{statuses: statuses}
	for i := 0; i < len(handles) && b.add(rs.calls, handles, i); i++ {
	}
	return b.err
}

func (rs *Requests) Waitall(count int, requests abi.Ptr[abi.Request], statuses abi.Ptr[abi.Status]) error {
	handles, err := rs.requestList(count, requests)
	if err != nil {
		return err
	}
	return rs.completeAll(handles, statuses)
}

func (rs *Requests) Testall(count int, requests abi.Ptr[abi.Request], flag abi.Ptr[int32], statuses abi.Ptr[abi.Status]) error {
	handles, err := rs.requestList(count, requests)
	if err != nil || !rs.allReady(handles) {
		return give(err, flag, 0)
	}
	flag.Set(1)
	return rs.completeAll(handles, statuses)
}

// firstReady gives the index of the first active request that is complete, or -1.
func (rs *Requests) firstReady(p Patience, handles []abi.Request) (index int, anyActive bool) {
	rs.calls.until(p, func() bool {
		index, anyActive = -1, false
		for i, handle := range handles {
			active, ready := rs.state(handle)
			if anyActive = anyActive || active; active && ready {
				index = i
				return true
			}
		}
		return !anyActive
	})
	return index, anyActive
}

func (rs *Requests) CompleteAny(p Patience, count int, requests abi.Ptr[abi.Request], index, flag abi.Ptr[int32], status abi.Ptr[abi.Status]) error {
	handles, err := rs.requestList(count, requests)
	if err != nil {
		return err
	}
	i, anyActive := rs.firstReady(p, handles)
	if flag.Set(abi.Flag(i >= 0 || !anyActive)); i >= 0 {
		index.Set(int32(i))
		return rs.complete(&handles[i], status)
	}
	if !anyActive {
		status.Set(emptyStatus)
	}
	return give(nil, index, abi.Undefined)
}

func (rs *Requests) CompleteSome(p Patience, count int, requests abi.Ptr[abi.Request], outcount, indices abi.Ptr[int32], statuses abi.Ptr[abi.Status]) error {
	handles, err := rs.requestList(count, requests)
	if err != nil {
		return err
	}
	if count > 0 && indices == 0 {
		return NullArgument("indices")
	}
	// Looking first keeps a request that is always ready from starving the others.
	rs.calls.engine.Poll()
	first, anyActive := rs.firstReady(p, handles)
	if !anyActive {
		return give(nil, outcount, abi.Undefined)
	}
	b := batch{statuses: statuses}
	for i := first; i >= 0 && i < count; i++ {
		if active, ready := rs.state(handles[i]); active && ready {
			if indices.At(b.count).Set(int32(i)); !b.add(rs.calls, handles, i) {
				break
			}
		}
	}
	outcount.Set(int32(b.count))
	return b.err
}
