package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// Patience tells the calls that wait from those that only look.
type Patience uint8

const (
	// Once makes progress one time, as a test does.
	Once Patience = iota
	// Forever waits.
	Forever
	// restful is for a wait that may last as long as the job, and so must sleep.
	restful
)

// until makes progress until a condition holds, and tells whether it does.
func (m *Calls) until(p Patience, holds func() bool) bool {
	if holds() {
		return true
	}
	if p == Once {
		m.engine.Poll()
		return holds()
	}
	backoff := m.engine.Idle(engine.Backoff{Restful: p == restful})
	for !holds() {
		backoff = m.engine.Idle(backoff)
	}
	return true
}

// Fate is what a call does with the requests that it reports.
type Fate uint8

const (
	// Complete frees them, or makes persistent ones inactive, as waits and tests do.
	Complete Fate = iota
	// Keep leaves them for a later call.
	Keep
)

// complete waits for a request, and frees it unless it is persistent.
func (rs *Requests) complete(handle *abi.Request, status abi.Ptr[abi.Status]) error {
	r := rs.pending.get(*handle)
	if !r.isActive() {
		return completeInactive(r, *handle, status)
	}
	got, err := r.Wait()
	report(got, status)
	if r.persistent == nil {
		rs.pending.remove(r)
		*handle = abi.RequestNull
	} else {
		r.Request = nil
	}
	return r.guard.blame(err)
}

func completeInactive(r *request, handle abi.Request, status abi.Ptr[abi.Status]) error {
	if r == nil && handle != abi.RequestNull {
		return badRequest("request", handle)
	}
	status.Set(emptyStatus)
	return nil
}

// peek gives the outcome of a request that is ready, and keeps the request.
func (rs *Requests) peek(handle abi.Request, status abi.Ptr[abi.Status]) error {
	r := rs.pending.get(handle)
	if !r.isActive() {
		status.Set(emptyStatus)
		return nil
	}
	var outcome engine.Finished
	if g, isGeneralized := r.Request.(*generalized); isGeneralized {
		outcome.Status, outcome.Err = g.callQuery()
	} else {
		outcome.Status, outcome.Err = r.Wait()
		r.Request = new(outcome)
	}
	report(outcome.Status, status)
	return r.guard.blame(outcome.Err)
}

func (rs *Requests) conclude(fate Fate, handle *abi.Request, status abi.Ptr[abi.Status]) error {
	if fate == Keep {
		return rs.peek(*handle, status)
	}
	return rs.complete(handle, status)
}

// isDone tells whether a request is active, and completing it would return at once.
func (rs *Requests) isDone(handle abi.Request) bool {
	r := rs.pending.get(handle)
	return r.isActive() && r.Done()
}

// isUnderWay tells whether completing a request would wait.
func (rs *Requests) isUnderWay(handle abi.Request) bool {
	r := rs.pending.get(handle)
	return r.isActive() && !r.Done()
}

// allReady tells whether completing all the requests would return at once. If need be it makes progress, one time.
func (rs *Requests) allReady(handles []abi.Request) bool {
	polled := false
	for _, handle := range handles {
		for rs.isUnderWay(handle) {
			if polled {
				return false
			}
			rs.calls.engine.Poll()
			polled = true
		}
	}
	return true
}

// Wait completes a request.
func (rs *Requests) Wait(request abi.Ptr[abi.Request], status abi.Ptr[abi.Status]) error {
	return rs.complete(request.Ref(), status)
}

// Test completes a request if it is ready.
func (rs *Requests) Test(request abi.Ptr[abi.Request], flag abi.Ptr[int32], status abi.Ptr[abi.Status]) error {
	if r := rs.pending.get(*request.Ref()); r.isActive() && !r.Done() {
		rs.calls.engine.Poll()
		if r.isActive() && !r.Done() {
			flag.Set(0)
			return nil
		}
	}
	flag.Set(1)
	return rs.complete(request.Ref(), status)
}

// RequestGetStatus is Test, but keeps the request.
func (rs *Requests) RequestGetStatus(handle abi.Request, flag abi.Ptr[int32], status abi.Ptr[abi.Status]) error {
	if handle != abi.RequestNull && rs.pending.get(handle) == nil {
		return badRequest("request", handle)
	}
	ready := rs.allReady([]abi.Request{handle})
	flag.Set(abi.Flag(ready))
	if !ready {
		return nil
	}
	return rs.peek(handle, status)
}

// batch reports several requests. Only if one fails do the statuses get error codes.
type batch struct {
	fate     Fate
	statuses abi.Ptr[abi.Status]
	count    int
	err      error
	// fatal says that the error must be reported at once, because the other requests may never complete.
	fatal bool
}

// add concludes one request.
func (b *batch) add(rs *Requests, handles []abi.Request, i int) {
	err := rs.conclude(b.fate, &handles[i], b.statuses.At(b.count))
	b.note(rs, i, err)
}

// note takes the outcome of requests[i], whose status is the next one.
func (b *batch) note(rs *Requests, i int, err error) {
	status := b.statuses.At(b.count)
	b.count++
	if err != nil && b.err == nil {
		b.noteFirstError(rs, i, err)
	}
	if b.err != nil && status != 0 {
		status.Ref().Error = int32(fault.Class(err))
	}
}

func (b *batch) noteFirstError(rs *Requests, i int, err error) {
	g := rs.calls.Handlers.guardOf(OfComm, 0, err)
	if g.isFatal() {
		b.err = err
		b.fatal = true
		return
	}
	b.err = g.blame(fault.New(abi.ErrInStatus, "requests[%d]: %v", i, err))
	if b.statuses != 0 {
		for earlier := range b.count {
			b.statuses.At(earlier).Ref().Error = abi.Success
		}
	}
}

// concludeAll needs a batch only from the first error on.
func (rs *Requests) concludeAll(fate Fate, handles []abi.Request, statuses abi.Ptr[abi.Status]) error {
	for i := range handles {
		var err error
		if fate == Complete {
			err = rs.complete(&handles[i], statuses.At(i))
		} else {
			err = rs.peek(handles[i], statuses.At(i))
		}
		if err != nil {
			b := batch{fate: fate, statuses: statuses, count: i}
			b.note(rs, i, err)
			return b.addRest(rs, handles)
		}
	}
	return nil
}

// addRest concludes the requests that have no status yet, and gives the call's error.
func (b *batch) addRest(rs *Requests, handles []abi.Request) error {
	for b.count < len(handles) && !b.fatal {
		b.add(rs, handles, b.count)
	}
	return b.err
}

// Waitall completes all the requests.
func (rs *Requests) Waitall(count int, requests abi.Ptr[abi.Request], statuses abi.Ptr[abi.Status]) error {
	handles, err := rs.checkList(count, requests)
	if err != nil {
		return err
	}
	return rs.concludeAll(Complete, handles, statuses)
}

// ReportAll reports all the requests, if all are ready.
func (rs *Requests) ReportAll(
	fate Fate, count int, requests abi.Ptr[abi.Request], flag abi.Ptr[int32], statuses abi.Ptr[abi.Status],
) error {
	handles, err := rs.checkList(count, requests)
	if err != nil {
		return err
	}
	ready := rs.allReady(handles)
	flag.Set(abi.Flag(ready))
	if !ready {
		return nil
	}
	return rs.concludeAll(fate, handles, statuses)
}

// survey gives the index of the first request that is done, or -1, and tells whether any is active.
func (rs *Requests) survey(handles []abi.Request) (firstDone int, anyActive bool) {
	for i, handle := range handles {
		r := rs.pending.get(handle)
		if !r.isActive() {
			continue
		}
		if r.Done() {
			return i, true
		}
		anyActive = true
	}
	return -1, anyActive
}

// awaitAny is survey, but makes progress while there are active requests and none is done.
func (rs *Requests) awaitAny(p Patience, handles []abi.Request) (firstDone int, anyActive bool) {
	rs.calls.until(p, func() bool {
		firstDone, anyActive = rs.survey(handles)
		return firstDone >= 0 || !anyActive
	})
	return firstDone, anyActive
}

// ReportAny reports one request that is done. The call that waits has no flag.
func (rs *Requests) ReportAny(
	p Patience, fate Fate, count int, requests abi.Ptr[abi.Request],
	index, flag abi.Ptr[int32], status abi.Ptr[abi.Status],
) error {
	handles, err := rs.checkList(count, requests)
	if err != nil {
		return err
	}
	first, anyActive := rs.awaitAny(p, handles)
	flag.Set(abi.Flag(first >= 0 || !anyActive))
	if !anyActive {
		status.Set(emptyStatus)
	}
	if first < 0 {
		index.Set(abi.Undefined)
		return nil
	}
	index.Set(int32(first))
	return rs.conclude(fate, &handles[first], status)
}

// ReportSome reports all the requests that are done.
func (rs *Requests) ReportSome(
	p Patience, fate Fate, count int, requests abi.Ptr[abi.Request],
	outcount, indices abi.Ptr[int32], statuses abi.Ptr[abi.Status],
) error {
	handles, err := rs.checkList(count, requests)
	if err != nil {
		return err
	}
	if count > 0 && indices == 0 {
		return NullArgument("indices")
	}
	// Making progress first keeps a request that is always ready from starving the others.
	rs.calls.engine.Poll()
	first, anyActive := rs.awaitAny(p, handles)
	if !anyActive {
		outcount.Set(abi.Undefined)
		return nil
	}
	b := batch{fate: fate, statuses: statuses}
	for i := first; first >= 0 && i < count && !b.fatal; i++ {
		if rs.isDone(handles[i]) {
			indices.At(b.count).Set(int32(i))
			b.add(rs, handles, i)
		}
	}
	outcount.Set(int32(b.count))
	return b.err
}
