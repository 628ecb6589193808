package transport

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/watchdog"
)

// Request is a send or a receive under way. It implements engine.Request.
type Request struct {
	// A receive's envelope says what it accepts until it is matched. Then the whole header is the message's.
	header
	progress
	buf datatype.Buffer
	// peer is the other rank, as numbered in the world, or abi.AnySource.
	peer int

	endpoint *Endpoint
	// token is its index in the pool, by which frames name it.
	token uint32
	// next is the one after it in the pool or in a backlog, and link is its place in the matcher.
	next  *Request
	link  link[Request]
	order uint64

	// owner is the collective that it is a part of, if any.
	owner Owner
	// ticket is what remains to be written of one.
	ticket []byte
}

// progress is the part of a request that each use starts at zero.
type progress struct {
	// moved counts the bytes that have gone through the ring.
	moved int
	// offer is the token of the offer that this request answers or revokes.
	offer uint32
	// frame is the next to write.
	frame frameKind

	// A receive can be cancelled while it is unmatched, and a send while it is revocable: offered and not answered.
	unmatched, revocable bool
	// sends marks a send, and offered one that began with an offer.
	sends, offered bool
	// staged marks an offer that has brought its message with it.
	staged bool
	// received marks a receive that has been matched.
	received        bool
	done, cancelled bool
	// streaming says that buf has been made a stream.
	streaming bool
	// leftToSender marks a receive whose sender is to make the copy, if it can.
	leftToSender bool
	// tellsOwner says that the owner is to be told when it is done.
	tellsOwner bool
}

// Owner is a collective that is made of messages.
type Owner interface {
	// Subject describes the whole collective in place of any one of its messages.
	watchdog.Subject
	// PartDone is called, from progress, for a request that has been told to by TellOwner.
	PartDone()
}

// TellOwner has the owner told when the request is done, which it must not be yet.
func (r *Request) TellOwner() { r.tellsOwner = true }

// LeaveToSender asks that an offered message be written by its sender, which must be waiting for it to go.
// It has no effect on a receive that has made its copy.
func (r *Request) LeaveToSender() { r.leftToSender = true }

// Arrival describes the message that a receive has got.
type Arrival struct {
	// Source is a rank of the communicator.
	Source, Bytes int
	// Check is the one that its sender's Channel had.
	Check uint8
	Into  datatype.Buffer
}

// Arrival reports false for a send, or for a receive that has not been matched.
func (r *Request) Arrival() (Arrival, bool) {
	return Arrival{Source: int(r.envelope.source), Bytes: r.size, Check: r.check, Into: r.buf}, r.received
}

// Unmatched gives the rank in the world that has yet to make the matching call, if one has.
func (r *Request) Unmatched() (peer int, unmatched bool) { return r.peer, r.unmatched || r.revocable }

// beginStream is called as the bytes start to go through the ring.
func (r *Request) beginStream() {
	if r.buf.Device != nil && r.size > fragmentLimit {
		r.buf = r.buf.Stream()
		r.streaming = true
	}
}

// accept follows the filling in of a receive's header.
func (r *Request) accept() {
	r.received = true
	if r.buf.Device != nil {
		r.beginStream()
	}
}

// fill stores the next bytes of the message, and drops any that the buffer cannot hold.
func (r *Request) fill(bytes []byte) {
	if n := min(len(bytes), r.buf.Size()-r.moved); n > 0 {
		r.buf.Unpack(bytes[:n], r.moved)
	}
	r.moved += len(bytes)
	if r.moved == r.size {
		r.finish()
	}
}

func (r *Request) finish() {
	if r.streaming {
		r.buf.EndStream()
	}
	r.done = true
	if r.tellsOwner {
		r.owner.PartDone()
	}
}

// Done tells whether Wait would return at once.
func (r *Request) Done() bool { return r.done }

// Awaited implements Condition.
func (r *Request) Awaited() int { return Nobody }

// Cancel withdraws a receive at once, and asks for an offer back. An eager message has already gone.
func (r *Request) Cancel() {
	e := r.endpoint
	switch {
	case r.unmatched:
		e.matcher.removeReceive(r)
		r.cancelled = true
		r.done = true
		e.Wake()
	case r.revocable:
		r.revocable = false
		e.notify(r.peer, revokeFrame, r.token)
	}
}

// notify sends a frame that nobody waits for.
func (e *Endpoint) notify(peer int, kind frameKind, token uint32) {
	r := e.newRequest(datatype.Buffer{}, envelope{}, peer)
	r.offer = token
	e.submit(e.outbox(peer), r, kind)
}

// Await returns when the request is done, and leaves it to Wait to end it.
func (r *Request) Await() {
	// Progress itself ends requests that are done, and must not be entered again.
	if r.done {
		return
	}
	e := r.endpoint
	// The peer's ring is the likeliest to hold the answer, and a look at it alone is often enough.
	if r.peer != abi.AnySource {
		if in := e.inboxes[r.peer]; in != nil && in.arrived() {
			e.drain(in)
		}
	}
	e.KeepUp()
	switch {
	case r.done:
		return
	case r.buf.Device != nil && r.revocable:
		e.waitForGPUSend(r)
	default:
		e.Wait(r)
	}
}

// Wait completes the request, which must not be used again.
func (r *Request) Wait() (engine.Status, error) {
	if !r.done {
		r.Await()
	}
	status := engine.Status{Source: r.envelope.source, Tag: r.envelope.tag, Bytes: r.size, Cancelled: r.cancelled}
	var err error
	if r.received && (r.size > r.buf.Size() || r.signature != r.buf.Type.Code) {
		status.Bytes = min(r.size, r.buf.Size())
		err = r.checkMessage()
	}
	e := r.endpoint
	if r.offered {
		e.openOffers--
	}
	r.owner = nil
	e.requests.put(r)
	return status, err
}

// checkMessage judges one that may not be what its receive expects.
func (r *Request) checkMessage() error {
	source := int(r.envelope.source)
	switch {
	case r.size <= r.buf.Size():
		return r.endpoint.Checks.Types(source, r.signature, r.size, r.buf.Type)
	case r.owner != nil:
		return Truncated(source, r.size, r.buf)
	}
	return truncated(source, fmt.Sprintf("%d bytes with tag %d", r.size, r.envelope.tag), r.size, r.buf)
}

// Truncated is the error for a block of a collective that is larger than the room for it.
func Truncated(source, size int, into datatype.Buffer) error {
	return truncated(source, fmt.Sprintf("%d bytes", size), size, into)
}

func truncated(source int, sent string, size int, into datatype.Buffer) error {
	needed := (size-1)/max(into.Type.Size, 1) + 1
	return fault.New(abi.ErrTruncate, "truncated message: rank %d sent %s, but the receive holds %d (%d of %s)",
		source, sent, into.Size(), into.Count, into.Type.Name()).
		Fix("give the receive a count of at least %d, or check that both sides use the same datatype", needed)
}

// requestPool grows to the most requests that were ever under way at once.
type requestPool struct {
	all  []*Request
	free *Request
}

func (e *Endpoint) newRequest(buf datatype.Buffer, env envelope, peer int) *Request {
	if e.requests.free == nil {
		e.growRequests()
	}
	r := e.requests.free
	e.requests.free = r.next
	r.envelope = env
	r.size = 0
	r.progress = progress{}
	r.buf = buf
	r.peer = peer
	return r
}

func (e *Endpoint) growRequests() {
	r := &Request{endpoint: e, token: uint32(len(e.requests.all))}
	r.link.item = r
	e.requests.all = append(e.requests.all, r)
	e.requests.put(r)
}

func (p *requestPool) put(r *Request) {
	r.next = p.free
	p.free = r
}

type requestQueue struct{ first, last *Request }

func (q *requestQueue) empty() bool { return q.first == nil }

func (q *requestQueue) push(r *Request) {
	r.next = nil
	if q.empty() {
		q.first = r
	} else {
		q.last.next = r
	}
	q.last = r
}
