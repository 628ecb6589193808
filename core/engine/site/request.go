package site

import (
	"slices"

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
	// handle is the site's request, and other is a second result, such as a new communicator.
	handle, other int
	flag          int32
	// into is the buffer of a receive.
	into datatype.Buffer
	// after holds what a collective must do, or keep, once it is complete.
	after []func()
	// keeps is the communicator of a nonblocking collective.
	keeps *comm
	err   error
	done  bool
	// testing is set while a thread has the handle inside the site's MPI, which may free it.
	testing bool
	// A cancellation is wanted at once, and asked of the site's MPI when no other thread is testing.
	cancelWanted, cancelAsked bool
}

func (e *Engine) newRequest() *request {
	r := e.freeRequests
	if r == nil {
		return &request{engine: e}
	}
	e.freeRequests = r.next
	return r
}

func (r *request) release() {
	e := r.engine
	r.operation = operation{}
	r.next = e.freeRequests
	e.freeRequests = r
}

// then adds a step for when the operation is complete. The steps run in reverse, as deferred calls do,
// so that a copy of a copy goes back first.
func (r *request) then(step func()) { r.after = append(r.after, step) }

// started finishes a request at once if its call has failed.
func (r *request) started(err error) *request {
	if err != nil {
		r.finish(err)
	}
	return r
}

func (r *request) finish(err error) {
	r.done = true
	r.err = err
	for _, step := range slices.Backward(r.after) {
		step()
	}
	if r.keeps != nil {
		r.keeps.collectiveDone()
	}
}

// Done implements engine.Request.
func (r *request) Done() bool {
	if r.done || r.testing {
		return r.done
	}
	e := r.engine
	r.testing = true
	if r.cancelWanted && !r.cancelAsked {
		r.cancelAsked = true
		e.must(cancel, at(&r.handle))
	}
	err := e.callWith(test, &arguments{at(&r.handle), at(&r.flag), at(&r.status)})
	if err != nil || r.flag != 0 {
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
		err := e.callWith(wait, &arguments{at(&r.handle), at(&r.status)})
		r.finish(err)
	}
	var w engine.Backoff
	for !r.Done() {
		w = e.Idle(w)
	}
	return r.outcome()
}

// outcome ends the use of a complete request.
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
	got = r.received()
	got.Bytes = min(got.Bytes, r.into.Size())
	if r.err != nil && fault.Class(r.err) == abi.ErrTruncate {
		return got, truncated(got, r.into)
	}
	return got, r.err
}

func truncated(got engine.Status, into datatype.Buffer) error {
	return fault.New(abi.ErrTruncate,
		"truncated message: rank %d sent more, with tag %d, than the %d bytes that the receive holds (%d of %s)",
		got.Source, got.Tag, into.Size(), into.Count, into.Type.Name()).
		Fix("give the receive a larger count, or check that both sides use the same datatype")
}

// received reads the status of a receive or a probe.
func (r *request) received() engine.Status {
	e := r.engine
	layout, words := &e.Status, &r.status.words
	got := engine.Status{Source: words[layout.Source], Tag: words[layout.Tag]}
	if layout.Private {
		e.must(getElementsX, at(&r.status), e.byteType, at(&r.other))
		got.Bytes = r.other
		return got
	}
	high := uint32(words[layout.CountHigh]) >> layout.CountShift
	got.Bytes = int(high)<<32 | int(uint32(words[layout.CountLow]))
	return got
}
