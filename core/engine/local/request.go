package local

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// request is a send or a receive under way.
type request struct {
	engine *Engine
	token  uint32 // its index in the pool
	next   *request
	posted link[request]
	transfer
}

// transfer is the part of a request that each use starts afresh.
type transfer struct {
	buf datatype.Buffer
	// A receive's envelope is its pattern until it is matched, and then the message's.
	envelope envelope
	order    uint64 // in which receives were posted
	size     int    // of the message
	moved    int
	frame    frameKind // the next to write
	offer    uint32    // the token of the offer that this request answers or revokes
	// A receive can be cancelled while it is unmatched, and a send while its offer has no answer.
	offeredTo                          *outbox
	unmatched                          bool
	done, cancelled, received, offered bool
	label                              label
	// collective is the one that it is a part of, if any.
	collective *exchange
	// counted says that a nonblocking collective is to be told when it is done.
	counted bool
	// ticket is what remains to be written of one. streaming says that buf has been made a stream.
	ticket    []byte
	streaming bool
}

// stream is called as the bytes start to go through the ring.
func (r *request) stream() {
	if r.buf.Device != nil && r.size > fragmentLimit {
		r.buf, r.streaming = r.buf.Stream(), true
	}
}

func (r *request) finish() {
	if r.streaming {
		r.buf.EndStream()
	}
	if r.done = true; r.counted {
		r.collective.oneFewer()
	}
}

func (r *request) accept(from envelope, l label, size int) {
	r.envelope, r.label, r.size, r.received = from, l, size, true
	r.stream()
}

// fill stores the next bytes of the message, and drops any that the buffer cannot hold.
func (r *request) fill(bytes []byte) {
	if n := min(len(bytes), r.buf.Size()-r.moved); n > 0 {
		r.buf.Unpack(bytes[:n], r.moved)
	}
	if r.moved += len(bytes); r.moved == r.size {
		r.finish()
	}
}

// Done implements engine.Request.
func (r *request) Done() bool { return r.done }

// Cancel implements engine.Request.
func (r *request) Cancel() {
	switch e := r.engine; {
	case r.unmatched:
		e.matcher.removeReceive(r)
		r.done, r.cancelled = true, true
		e.Wake()
	case r.offeredTo != nil:
		e.notify(r.offeredTo, revokeFrame, r.envelope, r.token)
		r.offeredTo = nil
	}
}

// notify sends a frame that nobody waits for.
func (e *Engine) notify(o *outbox, kind frameKind, about envelope, token uint32) {
	r := e.newRequest(datatype.Buffer{}, about)
	r.offer = token
	e.submit(o, r, kind)
}

func (r *request) await() {
	if r.buf.Device != nil && r.offeredTo != nil {
		attending := &r.engine.mailbox.GPUSendWaiters
		attending.Add(1)
		defer attending.Add(-1)
	}
	var w waiter
	for !r.done {
		r.engine.idle(&w, nobody, r)
	}
}

// Wait implements engine.Request.
func (r *request) Wait() (engine.Status, error) {
	e := r.engine
	if !r.done {
		r.await()
	}
	status := engine.Status{Source: r.envelope.source, Tag: r.envelope.tag, Bytes: min(r.size, r.buf.Size()), Cancelled: r.cancelled}
	var err error
	if r.size > status.Bytes {
		err = r.truncated()
	} else if r.received && r.label.signature != r.buf.Type.Code {
		err = e.options.Checks.Types(int(r.envelope.source), r.label.signature, r.size, r.buf.Type)
	}
	if r.offered {
		e.sending--
	}
	e.requests.put(r)
	return status, err
}

func (r *request) truncated() error {
	if r.collective != nil {
		return truncated(int(r.envelope.source), "", r.size, r.buf)
	}
	return truncated(int(r.envelope.source), fmt.Sprint(" with tag ", r.envelope.tag), r.size, r.buf)
}

func truncated(source int, tag string, size int, into datatype.Buffer) error {
	return fault.New(abi.ErrTruncate, "truncated message: rank %d sent %d bytes%s, but the receive holds %d (%d of %s)", source, size, tag, into.Size(), into.Count, into.Type.Name()).
		Fix("give the receive a count of at least %d, or check that both sides use the same datatype", (size-1)/max(into.Type.Size, 1)+1)
}

type requestPool struct {
	all  []*request
	free *request
}

func (e *Engine) newRequest(buf datatype.Buffer, env envelope) *request {
	pool := &e.requests
	r := pool.free
	if r == nil {
		r = &request{engine: e, token: uint32(len(pool.all))}
		r.posted.item = r
		pool.all = append(pool.all, r)
	}
	pool.free = r.next
	r.transfer = transfer{buf: buf, envelope: env}
	return r
}

func (p *requestPool) put(r *request) { r.next, p.free = p.free, r }

type requestQueue struct{ first, last *request }

func (q *requestQueue) empty() bool { return q.first == nil }

func (q *requestQueue) push(r *request) {
	if r.next = nil; q.empty() {
		q.first = r
	} else {
		q.last.next = r
	}
	q.last = r
}
