package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// complete waits for a request, and frees it unless it is persistent.
func (m *Calls) complete(handle *abi.Request, status abi.Ptr[abi.Status]) error {
	r := m.requests.get(*handle)
	if r == nil && *handle != abi.RequestNull {
		return badRequest("request", *handle)
	}
	if r == nil || r.Request == nil {
		status.Set(emptyStatus)
		return nil
	}
	err := r.guard.blame(await(r.Request, status))
	if r.Request = nil; r.persistent == nil {
		m.requests.remove(*handle)
		*handle = abi.RequestNull
	}
	return err
}

// state tells whether a request is under way, and whether completing it would return at once.
func (m *Calls) state(handle abi.Request) (active, ready bool) {
	r := m.requests.get(handle)
	active = r != nil && r.Request != nil
	return active, !active || r.Done()
}

func (m *Calls) Wait(request abi.Ptr[abi.Request], status abi.Ptr[abi.Status]) error {
	return m.complete(request.Ref(), status)
}

func (m *Calls) Test(request abi.Ptr[abi.Request], flag abi.Ptr[int32], status abi.Ptr[abi.Status]) error {
	ready := m.allReady(request.Slice(1))
	if flag.Set(abi.Flag(ready)); !ready {
		return nil
	}
	return m.complete(request.Ref(), status)
}

func (m *Calls) allReady(handles []abi.Request) bool {
	return m.until(Once, func() bool {
		for ; len(handles) > 0; handles = handles[1:] {
			if _, ready := m.state(handles[0]); !ready {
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
	err := m.complete(&handles[i], status)
	if b.count++; err != nil && b.err == nil {
		g := m.guardOf(OfComm, 0, err)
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

func (m *Calls) completeAll(handles []abi.Request, statuses abi.Ptr[abi.Status]) error {
	b := batch{statuses: statuses}
	for i := 0; i < len(handles) && b.add(m, handles, i); i++ {
	}
	return b.err
}

func (m *Calls) Waitall(count int, requests abi.Ptr[abi.Request], statuses abi.Ptr[abi.Status]) error {
	handles, err := m.requestList(count, requests)
	if err != nil {
		return err
	}
	return m.completeAll(handles, statuses)
}

func (m *Calls) Testall(count int, requests abi.Ptr[abi.Request], flag abi.Ptr[int32], statuses abi.Ptr[abi.Status]) error {
	handles, err := m.requestList(count, requests)
	if err != nil || !m.allReady(handles) {
		return give(err, flag, 0)
	}
	flag.Set(1)
	return m.completeAll(handles, statuses)
}

// firstReady gives the index of the first active request that is complete, or -1.
func (m *Calls) firstReady(p Patience, handles []abi.Request) (index int, anyActive bool) {
	m.until(p, func() bool {
		index, anyActive = -1, false
		for i, handle := range handles {
			active, ready := m.state(handle)
			if anyActive = anyActive || active; active && ready {
				index = i
				return true
			}
		}
		return !anyActive
	})
	return index, anyActive
}

func (m *Calls) CompleteAny(p Patience, count int, requests abi.Ptr[abi.Request], index, flag abi.Ptr[int32], status abi.Ptr[abi.Status]) error {
	handles, err := m.requestList(count, requests)
	if err != nil {
		return err
	}
	i, anyActive := m.firstReady(p, handles)
	if flag.Set(abi.Flag(i >= 0 || !anyActive)); i >= 0 {
		index.Set(int32(i))
		return m.complete(&handles[i], status)
	}
	if !anyActive {
		status.Set(emptyStatus)
	}
	return give(nil, index, abi.Undefined)
}

func (m *Calls) CompleteSome(p Patience, count int, requests abi.Ptr[abi.Request], outcount, indices abi.Ptr[int32], statuses abi.Ptr[abi.Status]) error {
	handles, err := m.requestList(count, requests)
	if err != nil {
		return err
	}
	if count > 0 && indices == 0 {
		return NullArgument("indices")
	}
	// Looking first keeps a request that is always ready from starving the others.
	m.engine.Poll()
	first, anyActive := m.firstReady(p, handles)
	if !anyActive {
		return give(nil, outcount, abi.Undefined)
	}
	b := batch{statuses: statuses}
	for i := first; i >= 0 && i < count; i++ {
		if active, ready := m.state(handles[i]); active && ready {
			if indices.At(b.count).Set(int32(i)); !b.add(m, handles, i) {
				break
			}
		}
	}
	outcount.Set(int32(b.count))
	return b.err
}
