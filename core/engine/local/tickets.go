package local

import (
	"sync/atomic"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

// An offer of GPU memory is preceded by a ticket, with which the receiver copies the message from there.
// Ranks that share a GPU take turns on it, slowly. So if the sender is the lower rank, and is only waiting,
// the receiver hands it a ticket in turn, and all the copies between the two are made in one context.

// writeTicket publishes the next piece of a request's ticket.
func (o *outbox) writeTicket(c *cell, r *request) {
	c.size = copy(c.payload[:], r.ticket)
	r.ticket = r.ticket[c.size:]
	o.publish(c, ticketFrame)
}

// takeTicket gives the ticket that came before this frame, or nil.
func (in *inbox) takeTicket() (ticket []byte) {
	ticket, in.ticket = in.ticket, nil
	return ticket
}

// answerTicket is the answer to an offer that came with one.
func (e *Engine) answerTicket(in *inbox, r *request, ticket []byte) frameKind {
	if r.buf.Device == nil {
		return pullFrame
	}
	devices := e.options.GPUPaths
	if in.rank < e.rank && in.peer.GPUSendWaiters.Load() != 0 && devices.SameGPU(r.buf, ticket) {
		if r.ticket = devices.Ticket(r.buf); r.ticket != nil {
			return pushFrame
		}
	}
	if devices.Fetch(r.buf, ticket) {
		return takenFrame
	}
	return pullFrame
}

// push does the receiver's copy, or else tells it to pull.
func (e *Engine) push(in *inbox, r *request, receive uint32) {
	r.offeredTo, r.offer = nil, receive
	if e.options.GPUPaths.Deliver(r.buf, in.takeTicket()) {
		e.submit(e.outbox(in.rank), r, takenFrame)
	} else {
		e.notify(e.outbox(in.rank), refusedFrame, r.envelope, receive)
	}
}

// A small message is normally left with the receiver, which takes a copy in each context. It may be offered instead if a
// blocking receive on the same GPU is sure to match it: one that was posted after the receiver had seen all the sender's frames.

func (e *Engine) expectation(buf datatype.Buffer, context uint64, tag int32, cells uint64) uint64 {
	return ((e.options.GPUPaths.GPU(buf)^context)*golden^uint64(uint32(tag)))*golden ^ cells
}

func (e *Engine) expect(source int, r *request) {
	if in := e.inboxes[source]; in != nil && r.buf.Type.Plain {
		shm.Publish(&in.receipts.expected, e.expectation(r.buf, r.envelope.context, r.envelope.tag, in.cellsDone))
	}
}

// isExpected gives a receiver that was in time before a few microseconds to be so again.
func (e *Engine) isExpected(o *outbox, buf datatype.Buffer, to envelope) bool {
	if !o.backlog.empty() || !buf.Type.Plain {
		return false
	}
	tagged, untagged := e.expectation(buf, to.context, to.tag, o.cellsDone), e.expectation(buf, to.context, abi.AnyTag, o.cellsDone)
	for looks := 0; ; looks++ {
		word := atomic.LoadUint64(&o.receipts.expected)
		if found := word == tagged || word == untagged; found || !o.wasExpected || looks == spins/4 {
			o.wasExpected = found
			return found
		}
		shm.Relax()
	}
}
