package transport

import (
	"sync/atomic"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// An offer of GPU memory is preceded by a ticket, with which the receiver copies the message from there.
// Ranks that share a GPU take turns on it, slowly. So if the sender is the lower rank, and is only waiting,
// the receiver hands it a ticket in turn, and all the copies between the two are made in one context.

// writeTicket publishes the next piece of a request's ticket.
func (o *outbox) writeTicket(r *Request) {
	n := copy(o.cell.payload[:], r.ticket)
	r.ticket = r.ticket[n:]
	o.cell.size = n
	o.publish(ticketFrame)
}

// takeTicket gives the ticket that came before this frame, or nil.
func (in *inbox) takeTicket() []byte {
	ticket := in.ticket
	in.ticket = nil
	return ticket
}

// waitForGPUSend lets the receiver see that this rank is free to make the copy.
func (e *Endpoint) waitForGPUSend(r *Request) {
	e.mailbox.GPUSendWaiters.Add(1)
	defer e.mailbox.GPUSendWaiters.Add(-1)
	e.Wait(r)
}

// useTicket acts on an offer that came with one, and gives the answer.
func (e *Endpoint) useTicket(in *inbox, r *Request, ticket []byte) frameKind {
	if r.buf.Device == nil {
		return pullFrame
	}
	if in.peerRank < e.rank && in.peer.GPUSendWaiters.Load() != 0 && e.GPUPaths.SameGPU(r.buf, ticket) {
		r.ticket = e.GPUPaths.Ticket(r.buf)
		if r.ticket != nil {
			return pushFrame
		}
	}
	fetched := e.GPUPaths.Fetch(r.buf, ticket)
	if fetched {
		return takenFrame
	}
	return pullFrame
}

// A small message is normally left with the receiver, which takes a copy in each context. It may be offered instead
// if a blocking receive on the same GPU is sure to match it: one that was posted after the receiver had seen all the
// sender's frames. The receiver publishes a hash of all that.

func (e *Endpoint) expectation(buf datatype.Buffer, context uint64, tag int32, cellsDone uint32) uint64 {
	hash := (e.GPUPaths.GPU(buf) ^ context) * engine.HashMultiplier
	hash = (hash ^ uint64(uint32(tag))) * engine.HashMultiplier
	return hash ^ uint64(cellsDone)
}

// expect publishes a blocking receive that has just been posted.
func (e *Endpoint) expect(r *Request) {
	if in := e.inboxes[r.peer]; in != nil && r.buf.Type.Plain {
		shm.Publish(&in.receipts.expected, e.expectation(r.buf, r.envelope.context, r.envelope.tag, in.cellsDone()))
	}
}

// expectationLooks give a receiver that was in time before a few microseconds to be so again.
const expectationLooks = spins / 4

// isExpected tells whether a small message from GPU memory has such a receive waiting.
func (e *Endpoint) isExpected(o *outbox, buf datatype.Buffer, to envelope) bool {
	if buf.Size() > EagerLimit || !buf.Type.Plain || !o.backlog.empty() {
		return false
	}
	withTag := e.expectation(buf, to.context, to.tag, o.cellsDone())
	withAnyTag := e.expectation(buf, to.context, abi.AnyTag, o.cellsDone())
	for looks := 0; ; looks++ {
		published := atomic.LoadUint64(&o.receipts.expected)
		found := published == withTag || published == withAnyTag
		if found || !o.wasExpected || looks == expectationLooks {
			o.wasExpected = found
			return found
		}
		shm.Relax()
	}
}
