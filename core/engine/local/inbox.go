package local

import (
	"math/bits"

	"rankyoke/core/base/shm"
)

// inbox is the receiving end of a ring.
type inbox struct {
	ring
	creditReturned uint64
	// The fragments now arriving belong to one of these.
	filling  *request
	stocking *message
	// pulled holds the receives that await a stream, in the order of their pulls.
	pulled []*request
	ticket []byte
}

func (e *Engine) openNewInboxes() {
	for word := range (len(e.inboxes) + 63) / 64 {
		for senders := e.mailbox.Senders[word].Load(); senders != 0; senders &= senders - 1 {
			if rank := word*64 + bits.TrailingZeros64(senders); e.inboxes[rank] == nil {
				e.inboxes[rank] = &inbox{ring: e.openRing(rank, e.rank, rank)}
				e.polled = append(e.polled, e.inboxes[rank])
			}
		}
	}
}

// drain handles the frames that have arrived, but no more than a ringful, so that no sender can starve the others.
// It stops early when a receive completes: looking at the next cell would cost its waiter a cache miss.
func (e *Engine) drain(in *inbox, c *cell) {
	for range in.cells {
		completed := e.handle(in, c)
		in.advance()
		shm.Publish(&in.receipts.data, in.dataDone)
		shm.Publish(&in.receipts.cells, in.cellsDone)
		if completed {
			break
		}
		var ok bool
		if c, ok = in.arrived(); !ok {
			break
		}
	}
	if in.peer.Asleep.Load()&wantsRoom != 0 {
		in.peer.Wake()
	}
}

// handle acts on one frame, and tells whether that completed a receive.
func (e *Engine) handle(in *inbox, c *cell) bool {
	switch c.kind {
	case eagerFrame:
		from, label := c.open()
		if in.filling = e.matcher.takeReceive(from); in.filling != nil {
			in.filling.accept(from, label, c.size)
			in.returnCredit(c.size)
		} else {
			in.stocking = e.shelve(in, c)
			in.stocking.data = e.messages.storage(in.stocking, c.size)
		}
		if c.size <= inlineLimit {
			return in.deliver(c.payload[:c.size])
		}
	case offerFrame:
		from, label := c.open()
		if r := e.matcher.takeReceive(from); r != nil {
			r.accept(from, label, c.size)
			e.answerOffer(in, r, *c.details(), in.takeTicket())
			return r.done
		}
		m := e.shelve(in, c)
		m.offered, m.offer, m.ticket = true, *c.details(), in.takeTicket()
		return false
	case takenFrame, revokedFrame:
		r := e.requests.all[c.details().token]
		r.offeredTo, r.cancelled = nil, c.kind == revokedFrame
		r.finish()
		return false
	case pullFrame:
		r := e.requests.all[c.details().token]
		r.offeredTo = nil
		e.submit(e.outbox(in.rank), r, streamFrame)
		return false
	case revokeFrame:
		if m := e.matcher.takeOffer(c.envelope, c.details().token); m != nil {
			e.notify(e.outbox(in.rank), revokedFrame, c.envelope, m.offer.token)
			e.messages.put(m)
		}
		return false
	case ticketFrame:
		in.ticket = append(in.ticket, c.payload[:c.size]...)
		return false
	case helpFrame:
		e.help(in, c.size, *c.details())
		return false
	case pushFrame:
		e.push(in, e.requests.all[c.details().token], c.details().receive)
		return false
	case refusedFrame:
		e.answer(in, e.requests.all[c.details().token], pullFrame)
		return false
	case streamFrame:
		in.filling = in.nextPulled()
	}
	return in.deliver(in.fragment(c.details().length))
}

// nextPulled keeps the slice's memory when it empties, so that steady streaming allocates nothing.
func (in *inbox) nextPulled() *request {
	r := in.pulled[0]
	if len(in.pulled) == 1 {
		in.pulled = in.pulled[:0]
	} else {
		in.pulled = in.pulled[1:]
	}
	return r
}

// deliver passes on the next bytes of the message that is arriving, and tells whether they completed a receive.
func (in *inbox) deliver(bytes []byte) bool {
	if r := in.filling; r != nil {
		r.fill(bytes)
		return r.done
	}
	in.stocking.data = append(in.stocking.data, bytes...)
	return false
}

func (in *inbox) returnCredit(size int) {
	in.creditReturned += charge(size)
	shm.Publish(&in.receipts.credit, in.creditReturned)
}

// shelve keeps a message for which no receive is posted yet.
func (e *Engine) shelve(in *inbox, c *cell) *message {
	m := e.messages.get()
	m.envelope, m.label = c.open()
	m.size, m.from = c.size, in
	e.matcher.addMessage(m)
	return m
}

// claim gives a shelved message to a receive.
func (e *Engine) claim(r *request, m *message) {
	r.accept(m.envelope, m.label, m.size)
	if m.offered {
		e.answerOffer(m.from, r, m.offer, m.ticket)
	} else {
		m.from.returnCredit(m.size)
		if r.fill(m.data); !r.done {
			m.from.filling = r
		}
	}
	e.messages.put(m)
}

type match struct {
	*request
	*message
}

func (e *Engine) claimOwed() bool {
	for _, m := range e.owed {
		e.claim(m.request, m.message)
	}
	e.owed = e.owed[:0]
	return true
}

// answerOffer copies an offered message from the sender's memory, or else asks for it through the ring.
func (e *Engine) answerOffer(in *inbox, r *request, offer details, ticket []byte) {
	r.offer = offer.token
	flat, inOnePiece := r.buf.Flat()
	switch n := min(r.size, r.buf.Size()); {
	case n == 0, inOnePiece && offer.address != 0 && e.copyFromSender(in, flat.Run(0, n), offer):
		e.answer(in, r, takenFrame)
	case ticket != nil:
		e.answer(in, r, e.answerTicket(in, r, ticket))
	default:
		e.answer(in, r, pullFrame)
	}
}

func (e *Engine) answer(in *inbox, r *request, kind frameKind) {
	if kind == pullFrame {
		in.pulled = append(in.pulled, r)
	}
	e.submit(e.outbox(in.rank), r, kind)
}
