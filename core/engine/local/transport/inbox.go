package transport

import (
	"math/bits"
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

// inbox is the receiving end of a ring.
type inbox struct {
	ring
	creditReturned uint64
	// The fragments now arriving belong to this receive or, if it is nil, to this message.
	receive *Request
	message *message
	// pulled holds the receives that await a stream, in the order of their pulls.
	pulled []*Request
	// ticket is what has come of the one for the next offer or push.
	ticket []byte
}

func (e *Endpoint) openNewInboxes() {
	for word := range (len(e.inboxes) + 63) / 64 {
		for senders := e.mailbox.Senders[word].Load(); senders != 0; senders &= senders - 1 {
			rank := word*64 + bits.TrailingZeros64(senders)
			if e.inboxes[rank] == nil {
				e.inboxes[rank] = &inbox{ring: e.openRing(rank, e.rank, rank)}
				e.polled = append(e.polled, e.inboxes[rank])
			}
		}
	}
}

// drain handles the frames that have arrived, of which there must be one. It starts with the short way for the
// commonest of all: a few plain bytes that suit the oldest receive without question.
func (e *Endpoint) drain(in *inbox) {
	e.activity++
	c := in.cell
	r := e.matcher.oldestReceive()
	if r == nil || !c.isSmallMessageFor(r.buf) || !r.envelope.accepts(c.envelope) || r.tellsOwner {
		e.drainAnyFrames(in)
		return
	}
	e.matcher.listedReceives.remove(&r.link)
	r.header = header{envelope: c.envelope, size: c.size, signature: c.signature}
	r.unmatched = false
	r.received = true
	r.done = true
	in.takeSmall(address(r.buf))
}

// isSmallMessageFor tells whether the frame holds a whole message that can be copied to a buffer with no check.
func (c *cell) isSmallMessageFor(buf datatype.Buffer) bool {
	return c.kind == eagerFrame && c.size <= inlineLimit && buf.IsPlainOnHost() &&
		c.size <= buf.Size() && c.signature == buf.Type.Code
}

// takeSmall copies such a message, and is done with its cell.
func (in *inbox) takeSmall(to unsafe.Pointer) {
	shm.CopySmall(to, unsafe.Pointer(&in.cell.payload), in.cell.size)
	in.creditReturned += inlineCharge
	shm.Publish(&in.receipts.credit, in.creditReturned)
	shm.Publish(&in.receipts.cells, in.sequence)
	in.advance()
	in.wakeSender()
}

// isOneFragmentFor is isSmallMessageFor, for a message that is one fragment.
func (c *cell) isOneFragmentFor(buf datatype.Buffer) bool {
	return c.kind == eagerFrame && c.size > inlineLimit && c.size == int(c.details().length) &&
		c.size <= buf.Size() && c.signature == buf.Type.Code
}

// takeFragment copies such a message, and is done with its cell.
func (in *inbox) takeFragment(buf datatype.Buffer) {
	fragment := in.fragment()
	buf.Unpack(fragment, 0)
	in.returnCredit(len(fragment))
	in.releaseCell()
	in.wakeSender()
}

// drainAnyFrames takes no more than a ringful, so that no sender can starve the others. It stops when a receive
// completes: the next cell would cost its waiter a cache miss.
func (e *Endpoint) drainAnyFrames(in *inbox) {
	for range in.cells {
		completed := e.handle(in)
		in.releaseCell()
		if completed || !in.arrived() {
			break
		}
	}
	in.wakeSender()
}

// releaseCell lets the sender use the cell and its fragment again.
func (in *inbox) releaseCell() {
	shm.Publish(&in.receipts.data, in.dataDone)
	shm.Publish(&in.receipts.cells, in.sequence)
	in.advance()
}

func (in *inbox) wakeSender() {
	in.peer.WakeIf(wantsRoom)
}

func (in *inbox) returnCredit(size int) {
	in.creditReturned += charge(size)
	shm.Publish(&in.receipts.credit, in.creditReturned)
}

// handle acts on one frame, and tells whether that completed a receive.
func (e *Endpoint) handle(in *inbox) (completed bool) {
	switch in.cell.kind {
	case eagerFrame:
		return e.handleEager(in)
	case offerFrame:
		return e.handleOffer(in)
	case stagedFrame:
		return e.handleStaged(in)
	case streamFrame:
		in.receive = in.nextPulled()
		return in.deliverFragment()
	case moreFrame:
		return in.deliverFragment()
	}
	e.handleControl(in)
	return false
}

func (e *Endpoint) handleEager(in *inbox) (completed bool) {
	c := in.cell
	r := e.matcher.takeReceive(c.matchable())
	if r == nil {
		in.message = e.keepUnexpected(in)
		in.message.data = e.messages.storage(in.message, c.size)
	} else {
		c.readHeader(&r.header)
		r.accept()
		in.returnCredit(c.size)
		if c.size <= inlineLimit {
			r.fill(c.payload[:c.size])
			return true
		}
	}
	in.receive = r
	if c.size <= inlineLimit {
		return in.deliver(c.payload[:c.size])
	}
	return in.deliverFragment()
}

func (e *Endpoint) handleOffer(in *inbox) (completed bool) {
	c := in.cell
	ticket := in.takeTicket()
	in.swap.earn(c.size)
	r := e.matcher.takeReceive(c.matchable())
	if r == nil {
		m := e.keepUnexpected(in)
		m.offer = *c.details()
		m.ticket = ticket
		e.matcher.markOffered(m)
		return false
	}
	c.readHeader(&r.header)
	r.accept()
	e.answerOffer(in, r, *c.details(), ticket)
	return r.done
}

// handleControl acts on a frame that carries no part of a message.
func (e *Endpoint) handleControl(in *inbox) {
	c := in.cell
	switch c.kind {
	case takenFrame, matchedFrame, revokedFrame:
		r := e.answered(c)
		r.cancelled = c.kind == revokedFrame
		r.finish()
	case pullFrame:
		r := e.answered(c)
		e.submit(e.outbox(in.peerRank), r, streamFrame)
	case pushFrame:
		r := e.answered(c)
		e.push(in, r, *c.details())
	case refusedFrame:
		r := e.requests.all[c.details().token]
		if r.leftToSender && r.buf.Device == nil {
			// The sender cannot write here, and is not asked again.
			e.access[in.peerRank] = allowedUnaided
		}
		e.answer(in, r, pullFrame)
	case revokeFrame:
		e.revoke(in, c.details().token)
	case ticketFrame:
		in.ticket = append(in.ticket, c.payload[:c.size]...)
	case helpFrame:
		e.help(in, c.size, *c.details())
	}
}

// revoke drops an offer, unless it has been matched.
func (e *Endpoint) revoke(in *inbox, token uint32) {
	m := e.matcher.takeOffer(in.peerRank, token)
	if m == nil {
		return
	}
	if m.staged {
		in.returnCredit(m.size)
	}
	e.notify(in.peerRank, revokedFrame, token)
	e.messages.put(m)
}

// answered gives the request whose offer a frame answers, which can then no longer be withdrawn.
func (e *Endpoint) answered(c *cell) *Request {
	r := e.requests.all[c.details().token]
	r.revocable = false
	return r
}

// nextPulled keeps the slice's memory when it empties, so that steady streaming allocates nothing.
func (in *inbox) nextPulled() *Request {
	r := in.pulled[0]
	if len(in.pulled) == 1 {
		in.pulled = in.pulled[:0]
	} else {
		in.pulled = in.pulled[1:]
	}
	return r
}

// fragment gives the one that the frame carries, which must be read at once.
func (in *inbox) fragment() []byte {
	frame := in.cell.details()
	if frame.swapped != 0 {
		return in.swap.receive(frame)
	}
	in.swap.earn(int(frame.length))
	return in.nextFragment(int(frame.length), int(frame.gap))
}

func (in *inbox) deliverFragment() (completed bool) { return in.deliver(in.fragment()) }

// deliver passes on the next bytes of the message that is arriving, and tells whether they completed a receive.
func (in *inbox) deliver(bytes []byte) (completed bool) {
	if r := in.receive; r != nil {
		r.fill(bytes)
		return r.done
	}
	in.message.data = append(in.message.data, bytes...)
	return false
}

// keepUnexpected files the message that is arriving, for which no receive is posted yet.
func (e *Endpoint) keepUnexpected(in *inbox) *message {
	m := e.messages.get()
	in.cell.readHeader(&m.header)
	m.from = in
	e.matcher.addMessage(m)
	return m
}

// claim gives an unexpected message to a receive.
func (e *Endpoint) claim(r *Request, m *message) {
	r.header = m.header
	r.accept()
	if m.staged {
		e.notify(m.from.peerRank, matchedFrame, m.offer.token)
	}
	if m.offered && !m.staged {
		e.answerOffer(m.from, r, m.offer, m.ticket)
	} else {
		m.from.returnCredit(m.size)
		r.fill(m.data)
		if !r.done {
			// The rest is still on its way.
			m.from.receive = r
		}
	}
	e.messages.put(m)
}

type match struct {
	receive *Request
	message *message
}

func (e *Endpoint) copyMatched() {
	for _, m := range e.uncopied {
		e.claim(m.receive, m.message)
	}
	e.uncopied = e.uncopied[:0]
	e.activity++
}

// answerOffer copies an offered message from the sender's memory, or else asks for it through the ring.
func (e *Endpoint) answerOffer(in *inbox, r *Request, offer details, ticket []byte) {
	r.offer = offer.token
	n := min(r.size, r.buf.Size())
	copied := n == 0
	if flat, inOnePiece := r.buf.Flat(); n > 0 && inOnePiece && offer.address != 0 {
		if r.leftToSender && n == r.size && e.acceptsWritesFrom(in.peerRank) {
			e.answer(in, r, pushFrame)
			return
		}
		copied = e.copyFromSender(in, flat.Run(0, n), offer)
	}
	kind := pullFrame
	if copied {
		kind = takenFrame
	} else if ticket != nil {
		kind = e.useTicket(in, r, ticket)
	}
	e.answer(in, r, kind)
}

func (e *Endpoint) answer(in *inbox, r *Request, kind frameKind) {
	if kind == pullFrame {
		in.pulled = append(in.pulled, r)
	}
	e.submit(e.outbox(in.peerRank), r, kind)
}
