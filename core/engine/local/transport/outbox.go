package transport

import (
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

const (
	// EagerLimit is the largest message that a send can leave behind before the receive is posted.
	EagerLimit = 32 << 10
	// fragmentLimit lets the receiver copy one piece out while the sender copies the next one in.
	fragmentLimit = 8 << 10
	// demotedLimit is the largest message that the sender pushes out of its cache faster than the receiver fetches it.
	demotedLimit = 1 << 10
	// demotedSwapLimit is larger, because the sender of a swap buffer has no room to claim afterwards.
	demotedSwapLimit = 2 << 10
)

// outbox is the sending end of a ring.
type outbox struct {
	ring
	// These follow from the receipts as last read, which are read again only when the ring looks full.
	// fullAt is the sequence number of the first cell that the receiver may still be reading.
	fullAt   uint32
	dataSeen uint64
	// creditLimit is how far creditSpent may go.
	creditLimit uint64

	creditSpent uint64
	credit      uint64
	// backlog holds, in order, the requests whose frames did not fit.
	backlog requestQueue
	// isStreaming says that the endpoint did nothing between the last two sends, at which its count was activitySeen.
	isStreaming  bool
	activitySeen uint64
	// wasExpected says that a receive was waiting for the last small message from GPU memory.
	wasExpected bool
	// wasSwapped says that the last fragment went in a swap buffer.
	wasSwapped bool
	// samples are of the last large messages to this peer.
	samples Samples
	// packed is a small message that had to be gathered, on its way to a cell.
	packed [inlineLimit]byte
}

func (e *Endpoint) outbox(rank int) *outbox {
	o := e.outboxes[rank]
	if o == nil {
		return e.openOutbox(rank)
	}
	return o
}

func (e *Endpoint) openOutbox(rank int) *outbox {
	o := &outbox{ring: e.openRing(e.rank, rank, rank), credit: e.geometry.credit, creditLimit: e.geometry.credit}
	o.fullAt = o.sequence + uint32(len(o.cells))
	e.outboxes[rank] = o
	o.peer.Senders[e.rank/64].Or(1 << (e.rank % 64))
	o.peer.SenderCount.Add(1)
	return o
}

// hasCredit tells whether a message may go eagerly. One that may not is offered, which holds a blocking sender back.
func (o *outbox) hasCredit(charge uint64) bool {
	if o.creditSpent+charge > o.creditLimit {
		o.creditLimit = atomic.LoadUint64(&o.receipts.credit) + o.credit
	}
	return o.creditSpent+charge <= o.creditLimit
}

// hasCell tells whether the next cell may be written.
func (o *outbox) hasCell() bool {
	if o.sequence == o.fullAt {
		o.readFullAt()
	}
	return o.sequence != o.fullAt
}

// hasCells is hasCell for so many.
func (o *outbox) hasCells(n int) bool {
	if int(o.fullAt-o.sequence) < n {
		o.readFullAt()
	}
	return int(o.fullAt-o.sequence) >= n
}

func (o *outbox) readFullAt() {
	o.fullAt = atomic.LoadUint32(&o.receipts.cells) + 1 + uint32(len(o.cells))
}

// isClear tells whether a new frame can be written now without overtaking any.
func (o *outbox) isClear() bool { return o.backlog.empty() && o.hasCell() }

// room is how many of the wanted bytes the next fragment can hold.
func (o *outbox) room(wanted int) int {
	if o.swap.has(1) {
		return min(wanted, fragmentLimit)
	}
	wanted = min(wanted, fragmentLimit, len(o.data)-o.dataPosition())
	if o.freeData() < wanted {
		o.dataSeen = atomic.LoadUint64(&o.receipts.data)
	}
	return min(wanted, o.freeData())
}

// freeData is 0 while a gap reaches into what the receiver has yet to read.
func (o *outbox) freeData() int { return max(len(o.data)-int(o.dataDone-o.dataSeen), 0) }

// publish hands the next cell to the receiver.
func (o *outbox) publish(kind frameKind) {
	o.cell.kind = kind
	shm.Publish(&o.cell.sequence, o.sequence)
	o.advance()
	o.peer.Wake()
}

// claimAhead is for a sender that will not wait for an answer. It skips the cell that the receiver is watching.
func (o *outbox) claimAhead() {
	if o.cellsLeft > 1 {
		shm.Claim(unsafe.Add(unsafe.Pointer(o.cell), cellSize), 1)
	}
}

// sendSmall is the short way for the commonest message of all: a few plain bytes in host memory, for which the ring
// is known to have room. It reports false for any other.
//
// It does nothing slow between its first store to the cell and its last. The receiver keeps taking the cache line back,
// so a pause would cost a second miss.
func (o *outbox) sendSmall(buf datatype.Buffer, to envelope) (sent bool) {
	size := buf.Size()
	t := buf.Type
	spent := o.creditSpent + inlineCharge
	if size > inlineLimit || !t.Plain || t.Code == datatype.Mixed || buf.Device != nil ||
		!o.backlog.empty() || o.sequence == o.fullAt || spent > o.creditLimit {
		return false
	}
	o.creditSpent = spent
	c := o.cell
	if size > inlineNear {
		// Naming the field would have Go read the cell to see that it is there, which costs a miss.
		shm.CopyAcross(unsafe.Add(unsafe.Pointer(c), headerSize), address(buf), size, inlineNear)
	}
	c.kind = eagerFrame
	c.signature = t.Code
	c.envelope = to
	c.size = size
	if size <= inlineNear {
		shm.CopySmall(unsafe.Pointer(&c.payload), address(buf), size)
	}
	shm.Publish(&o.cell.sequence, o.sequence)
	o.advance()
	o.peer.Wake()
	return true
}

// address is where a plain buffer in host memory starts.
func address(buf datatype.Buffer) unsafe.Pointer { return unsafe.Add(nil, uintptr(buf.Addr)) }

// sendAtOnce sends a message of one frame with no request. It reports false if something stands in the way.
func (o *outbox) sendAtOnce(buf datatype.Buffer, to envelope) bool {
	size := buf.Size()
	if size > inlineLimit {
		return o.sendOneFragment(buf, to)
	}
	if !o.isClear() || !o.hasCredit(inlineCharge) {
		return false
	}
	o.creditSpent += inlineCharge
	o.writeInline(buf, to)
	return true
}

func (o *outbox) sendOneFragment(buf datatype.Buffer, to envelope) bool {
	size := buf.Size()
	if size > fragmentLimit || !o.isClear() || o.room(size) < size || !o.hasCredit(charge(size)) {
		return false
	}
	const noToken = 0
	o.creditSpent += charge(size)
	o.writeFragment(buf, to, eagerFrame, noToken, 0, size)
	o.claimData(size)
	return true
}

// claimData takes the room for another such message back from the receiver's cache, while nobody is waiting for it.
func (o *outbox) claimData(size int) {
	if o.wasSwapped {
		return
	}
	at := o.dataPosition()
	if n := min(size, len(o.data)-at, o.freeData()); n > 0 {
		shm.Claim(unsafe.Pointer(&o.data[at]), n)
	}
}

// writeInline gathers the message first, so that its stores to the cell come close together.
func (o *outbox) writeInline(buf datatype.Buffer, to envelope) {
	packed := o.packed[:buf.Size()]
	buf.Pack(packed, 0)
	o.writeHeader(buf, to)
	copy(o.cell.payload[:], packed)
	o.publish(eagerFrame)
}

// gapAfter keeps the receiver's hardware, which reads on past a short fragment, away from the room that claimData takes
// for the next. In a stream that reading ahead is a gain, and a small ring has no room to spare.
func (o *outbox) gapAfter(n int) int {
	const shortest, longest, gap, leastArea = 512, 2 << 10, 1 << 10, 64 << 10
	if n < shortest || n > longest || o.isStreaming || len(o.data) < leastArea {
		return 0
	}
	return gap
}

// nextRoom takes what room has found, and describes it for the frame.
func (o *outbox) nextRoom(n int) (fragment []byte, swapped uint64, gap int) {
	o.wasSwapped = len(o.swap.held) > 0
	if o.wasSwapped {
		b := o.swap.give()
		return b.memory[:n], b.offset, 0
	}
	gap = o.gapAfter(n)
	return o.nextFragment(n, gap), 0, gap
}

// writeFragment sends n bytes of a message. As in sendSmall, the stores to the cell come together.
func (o *outbox) writeFragment(buf datatype.Buffer, to envelope, kind frameKind, token uint32, offset, n int) {
	size := buf.Size()
	signature := buf.Type.Signature(size)
	fragment, swapped, gap := o.nextRoom(n)
	buf.Pack(fragment, offset)
	c := o.cell
	c.kind = kind
	c.signature = signature
	c.envelope = to
	c.size = size
	// This too avoids naming the field.
	frame := (*details)(unsafe.Add(unsafe.Pointer(c), headerSize))
	frame.length = int32(n)
	frame.gap = int32(gap)
	frame.swapped = swapped
	frame.token = token
	frame.address = uintptr(o.swap.own.offset)
	shm.Publish(&c.sequence, o.sequence)
	if size <= demotedLimit || size <= demotedSwapLimit && o.wasSwapped {
		shm.Demote(unsafe.Pointer(&fragment[0]), n)
	}
	if mark := o.swap.endpoint.MarkDefined; mark != nil {
		mark(fragment)
	}
	o.advance()
	o.peer.Wake()
}

func (o *outbox) writeHeader(buf datatype.Buffer, to envelope) {
	signature := buf.Type.Signature(buf.Size())
	o.cell.envelope = to
	o.cell.size = buf.Size()
	o.cell.signature = signature
}

// submit sends a request's next frames, now if they fit and otherwise from progress.
func (e *Endpoint) submit(o *outbox, r *Request, kind frameKind) {
	r.frame = kind
	if o.backlog.empty() {
		written := o.write(r)
		if written {
			return
		}
		e.blocked = append(e.blocked, o)
		// A thread that sleeps has not asked to be told of room.
		e.mailbox.Wake()
	}
	o.backlog.push(r)
}

// write publishes the frames that fit, and tells whether the request has no more to write.
func (o *outbox) write(r *Request) (written bool) {
	for len(r.ticket) > 0 && o.hasCell() {
		o.writeTicket(r)
	}
	if len(r.ticket) > 0 || !o.hasCell() {
		return false
	}
	switch r.frame {
	case offerFrame:
		o.writeOffer(r)
	case takenFrame, pullFrame, pushFrame:
		o.writeAnswer(r)
	case revokeFrame, revokedFrame, refusedFrame, matchedFrame:
		o.writeNotice(r)
	default:
		return o.writeData(r)
	}
	return true
}

// flatAddress is 0 unless the buffer lies in one piece in host memory.
func flatAddress(buf datatype.Buffer) uintptr {
	flat, inOnePiece := buf.Flat()
	if !inOnePiece {
		return 0
	}
	return uintptr(flat.Addr)
}

func (o *outbox) writeOffer(r *Request) {
	o.writeHeader(r.buf, r.envelope)
	*o.cell.details() = details{token: r.token, address: flatAddress(r.buf)}
	o.publish(offerFrame)
}

func (o *outbox) writeAnswer(r *Request) {
	*o.cell.details() = details{token: r.offer, reply: r.token, address: flatAddress(r.buf)}
	o.publish(r.frame)
	if r.frame == takenFrame {
		r.finish()
	}
}

// writeNotice writes a frame that nobody waits for, and so ends its request.
func (o *outbox) writeNotice(r *Request) {
	o.cell.details().token = r.offer
	o.publish(r.frame)
	r.endpoint.requests.put(r)
}

func (o *outbox) writeData(r *Request) (written bool) {
	if r.frame == eagerFrame && r.size <= inlineLimit {
		o.writeInline(r.buf, r.envelope)
		r.moved = r.size
	}
	for r.moved < r.size {
		n := o.room(r.size - r.moved)
		if n == 0 || !o.hasCell() {
			return false
		}
		o.writeFragment(r.buf, r.envelope, r.frame, r.token, r.moved, n)
		r.moved += n
		r.frame = moreFrame
	}
	if r.size > fragmentLimit && r.size <= EagerLimit {
		o.claimData(r.size)
	}
	if !r.staged {
		r.finish()
	}
	return true
}

// flush writes as much of the backlog as fits.
func (o *outbox) flush() {
	for !o.backlog.empty() {
		// Writing may hand the request back to the pool, which uses the same link.
		next := o.backlog.first.next
		written := o.write(o.backlog.first)
		if !written {
			return
		}
		o.backlog.first = next
	}
}

func (e *Endpoint) flushBacklogs() {
	stillBlocked := e.blocked[:0]
	for _, o := range e.blocked {
		before := o.sequence
		o.flush()
		e.activity += uint64(o.sequence - before)
		if !o.backlog.empty() {
			stillBlocked = append(stillBlocked, o)
		}
	}
	e.blocked = stillBlocked
}
