package site

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// request is an operation under way. It also lends any call its outputs, which cannot be on a goroutine's stack:
// that may move while the site's MPI calls back.
type request struct {
	engine *Engine
	next   *request

	status status
	operation
}

// operation is the part of a request that each use starts afresh.
type operation struct {
	handle, other int
	flag          int32
	// into is the buffer of a receive.
	into datatype.Buffer
	// after holds what a collective must do, or keep, once it is complete.
	after []func()
	err   error
	// testing is set while a thread has the handle inside the site's MPI, which may free it.
	done, testing, cancelWanted, cancelAsked bool
}

func (e *Engine) newRequest() *request {
	r := e.free
	if r == nil {
		return &request{engine: e}
	}
	e.free = r.next
	return r
}

func (r *request) release() {
	e := r.engine
	r.next, r.operation = e.free, operation{}
	e.free = r
}

// started finishes a request at once if its call has failed.
func (r *request) started(err error) *request {
	if err != nil {
		r.finish(err)
	}
	return r
}

func (r *request) finish(err error) {
	r.done, r.err = true, err
	for _, step := range r.after {
		step()
	}
}

// Done implements engine.Request.
func (r *request) Done() bool {
	if r.done || r.testing {
		return r.done
	}
	e := r.engine
	if r.testing = true; r.cancelWanted && !r.cancelAsked {
		r.cancelAsked = true
		e.must(cancel, at(&r.handle))
	}
	if err := e.callWith(test, &arguments{at(&r.handle), at(&r.flag), at(&r.status)}); err != nil || r.flag != 0 {
		r.finish(err)
	}
	r.testing = false
	return r.done
}

// Cancel implements engine.Request.
func (r *request) Cancel() {
	r.cancelWanted = true
	r.Done()
}

// Wait implements engine.Request. Among threads it polls, so that another can still cancel.
func (r *request) Wait() (engine.Status, error) {
	e := r.engine
	if !r.done && !e.lock.On {
		r.finish(e.callWith(wait, &arguments{at(&r.handle), at(&r.status)}))
	}
	for w := (engine.Backoff{}); !r.Done(); {
		w = e.Idle(w)
	}
	return r.outcome()
}

func (r *request) outcome() (engine.Status, error) {
	got, err := r.result()
	r.release()
	return got, err
}

func (r *request) result() (got engine.Status, err error) {
	if r.cancelAsked {
		r.engine.must(testCancelled, at(&r.status), at(&r.flag))
		got.Cancelled = r.flag != 0
	}
	if r.into.Type == nil || got.Cancelled {
		return got, r.err
	}
	got = r.described()
	if got.Bytes = min(got.Bytes, r.into.Size()); r.err != nil && fault.Class(r.err) == abi.ErrTruncate {
		return got, fault.New(abi.ErrTruncate, "truncated message: rank %d sent more, with tag %d, than the %d bytes that the receive holds (%d of %s)",
			got.Source, got.Tag, r.into.Size(), r.into.Count, r.into.Type.Name()).
			Fix("give the receive a larger count, or check that both sides use the same datatype")
	}
	return got, r.err
}

func (r *request) described() engine.Status {
	e := r.engine
	got := engine.Status{Source: r.status.words[e.envelope], Tag: r.status.words[e.envelope+1]}
	if e.bytes != nil {
		got.Bytes = e.bytes(&r.status)
	} else {
		e.must(getElementsX, at(&r.status), e.byteType, at(&r.other))
		got.Bytes = r.other
	}
	return got
}
