package local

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
	devices := e.options.Devices
	if in.rank < e.rank && in.peer.Attending.Load() != 0 && devices.SameGPU(r.buf, ticket) {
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
	if e.options.Devices.Deliver(r.buf, in.takeTicket()) {
		e.submit(e.outbox(in.rank), r, takenFrame)
	} else {
		e.notify(e.outbox(in.rank), refusedFrame, r.envelope, receive)
	}
}

// attend waits for a send of GPU memory, and lets the receiver know.
func (r *request) attend() {
	e := r.engine
	e.mailbox.Attending.Add(1)
	defer e.mailbox.Attending.Add(-1)
	var w waiter
	for !r.done {
		e.idle(&w, nobody)
	}
}
