package local

import (
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

const (
	// eagerLimit is the largest message that a send can leave behind before the receive is posted.
	eagerLimit = 32 << 10
	// fragmentLimit lets the receiver copy one piece out while the sender copies the next one in.
	fragmentLimit = 8 << 10
)

// outbox is the sending end of a ring.
type outbox struct {
	ring
	// seen is the receipts as last read. They are read again only when the ring looks full.
	seen        struct{ cells, data, credit uint64 }
	creditSpent uint64
	creditLimit uint64
	// backlog holds, in order, the requests whose frames did not fit.
	backlog requestQueue
	// wasExpected says that the last small message from GPU memory was.
	wasExpected bool
	// staged is a small message on its way to a cell.
	staged [inlineLimit]byte
}

func (e *Engine) outbox(rank int) *outbox {
	if o := e.outboxes[rank]; o != nil {
		return o
	}
	o := &outbox{ring: e.openRing(e.rank, rank, rank), creditLimit: e.geometry.credit}
	e.outboxes[rank] = o
	o.peer.Senders[e.rank/64].Or(1 << (e.rank % 64))
	o.peer.SenderCount.Add(1)
	return o
}

// spend takes credit for an eager message. Without credit a message is only offered, which holds a blocking sender back.
func (o *outbox) spend(size int) bool {
	spent := o.creditSpent + charge(size)
	if spent-o.seen.credit > o.creditLimit {
		if o.seen.credit = atomic.LoadUint64(&o.receipts.credit); spent-o.seen.credit > o.creditLimit {
			return false
		}
	}
	o.creditSpent = spent
	return true
}

// vacant returns the next cell, or nil if the ring is full.
func (o *outbox) vacant() *cell {
	if o.cellsDone-o.seen.cells == uint64(len(o.cells)) {
		if o.seen.cells = atomic.LoadUint64(&o.receipts.cells); o.cellsDone-o.seen.cells == uint64(len(o.cells)) {
			return nil
		}
	}
	return &o.cells[o.next]
}

// room is how many of the wanted bytes the next fragment can hold.
func (o *outbox) room(wanted int) int {
	wanted = min(wanted, fragmentLimit, len(o.data)-o.dataPosition())
	free := len(o.data) - int(o.dataDone-o.seen.data)
	if free < wanted {
		o.seen.data = atomic.LoadUint64(&o.receipts.data)
		free = len(o.data) - int(o.dataDone-o.seen.data)
	}
	return min(wanted, free)
}

func (o *outbox) publish(c *cell, kind frameKind) {
	c.kind = kind
	o.advance()
	shm.Publish(&c.sequence, uint32(o.cellsDone))
	o.peer.Wake()
}

// claimAhead is for a sender that will not wait for an answer. It leaves alone the cell that the receiver is watching.
func (o *outbox) claimAhead() {
	if ahead := o.next + 1; ahead < len(o.cells) {
		shm.Claim(unsafe.Pointer(&o.cells[ahead]), 1)
	}
}

// sendInline sends a small message with no request, if nothing stands in its way.
func (o *outbox) sendInline(buf datatype.Buffer, to envelope) bool {
	size := buf.Size()
	if size > inlineLimit || !o.backlog.empty() {
		return false
	}
	c := o.vacant()
	if c == nil || !o.spend(size) {
		return false
	}
	o.publishInline(c, buf, to)
	return true
}

// publishInline has everything ready before its first store to the cell. The receiver keeps taking the line back,
// so a pause between the stores would cost a second miss.
func (o *outbox) publishInline(c *cell, buf datatype.Buffer, to envelope) {
	size := buf.Size()
	signature := buf.Type.Signature(size)
	buf.Pack(o.staged[:size], 0)
	if size > nearLimit {
		copy(c.payload[nearLimit:], o.staged[nearLimit:size])
	}
	from, into := (*[4]uint64)(unsafe.Pointer(&o.staged)), (*[4]uint64)(unsafe.Pointer(&c.payload))
	w0, w1, w2, w3 := from[0], from[1], from[2], from[3]
	o.advance()
	sequence := uint32(o.cellsDone)
	into[0], into[1], into[2], into[3] = w0, w1, w2, w3
	c.envelope, c.size, c.kind, c.signature = to, size, eagerFrame, signature
	shm.Publish(&c.sequence, sequence)
	o.peer.Wake()
}

// submit sends a request's next frames, now if they fit and otherwise from progress.
func (e *Engine) submit(o *outbox, r *request, kind frameKind) {
	r.frame = kind
	if o.backlog.empty() {
		if o.write(r) {
			return
		}
		e.blocked = append(e.blocked, o)
		// A thread that sleeps has not asked to be told of room.
		e.Wake()
	}
	o.backlog.push(r)
}

// write publishes the frames that fit, and tells whether the request has no more to write.
func (o *outbox) write(r *request) bool {
	for c := o.vacant(); c != nil; c = o.vacant() {
		switch {
		case len(r.ticket) > 0:
			o.writeTicket(c, r)
			continue
		case r.frame == offerFrame:
			c.envelope, c.size, c.signature = r.envelope, r.size, r.buf.Type.Signature(r.size)
			*c.details() = details{token: r.token}
			if flat, ok := r.buf.Flat(); ok {
				c.details().address = uintptr(flat.Addr)
			}
			o.publish(c, offerFrame)
			return true
		case r.frame == takenFrame || r.frame == pullFrame || r.frame == pushFrame:
			c.details().token, c.details().receive = r.offer, r.token
			o.publish(c, r.frame)
			if r.frame == takenFrame {
				r.finish()
			}
			return true
		case r.frame == revokeFrame || r.frame == revokedFrame || r.frame == refusedFrame:
			c.envelope, c.details().token = r.envelope, r.offer
			o.publish(c, r.frame)
			r.engine.requests.put(r)
			return true
		case r.frame == eagerFrame && r.size <= inlineLimit:
			o.publishInline(c, r.buf, r.envelope)
			r.moved = r.size
		default:
			n := o.room(r.size - r.moved)
			if n == 0 {
				return false
			}
			r.buf.Pack(o.fragment(n), r.moved)
			c.envelope, c.size, c.signature, c.details().length = r.envelope, r.size, r.buf.Type.Signature(r.size), n
			o.publish(c, r.frame)
			r.moved, r.frame = r.moved+n, moreFrame
		}
		if r.moved == r.size {
			r.finish()
			return true
		}
	}
	return false
}

// flushBacklogs tells whether it sent anything.
func (e *Engine) flushBacklogs() bool {
	moved := false
	stillBlocked := e.blocked[:0]
	for _, o := range e.blocked {
		before := o.cellsDone
		for !o.backlog.empty() {
			// Writing may hand the request back to the pool, which uses the same link.
			next := o.backlog.first.next
			if !o.write(o.backlog.first) {
				break
			}
			o.backlog.first = next
		}
		moved = moved || o.cellsDone != before
		if !o.backlog.empty() {
			stillBlocked = append(stillBlocked, o)
		}
	}
	e.blocked = stillBlocked
	return moved
}
