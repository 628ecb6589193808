package local

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// comm implements engine.Comm.
type comm struct {
	engine  *Engine
	members []int32 // world ranks
	rank    int
	size    int
	// context tells the communicator's messages from those of any other, freed ones included.
	context uint64
	// offset is where its board lies in the job's memory. A later communicator may get the same one.
	offset uint64
	// reservedFor is the number of ranks that the board has room for.
	reservedFor int
	board
	// blocking carries the messages of the blocking collective that is under way.
	blocking exchange
	// started counts the nonblocking collectives.
	started int32
}

func (e *Engine) newComm(members []int32, rank int, room uint64) *comm {
	c := &comm{engine: e, members: members, rank: rank, size: len(members), reservedFor: len(members)}
	c.blocking.comm = c
	c.moveIn(room)
	return c
}

// roomAt packs a board's offset and a serial number.
func roomAt(offset uint64, serial uint32) uint64 { return offset/shm.Alignment<<32 | uint64(serial) }

func (c *comm) moveIn(room uint64) {
	c.offset = room >> 32 * shm.Alignment
	c.context = room << 16
	c.engine.comms[c.context] = c
}

func (c *comm) Rank() int { return c.rank }
func (c *comm) Size() int { return c.size }

func (c *comm) Members() []int32 { return c.members }

func (c *comm) Identity() uint64 { return c.context }

func (c *comm) Send(buf datatype.Buffer, dest, tag int) error {
	if r := c.startSend(buf, dest, tag, c.context); r != nil {
		_, err := r.Wait()
		return err
	}
	return nil
}

func (c *comm) Recv(buf datatype.Buffer, source, tag int) (engine.Status, error) {
	r := c.startReceive(buf, source, tag, c.context)
	if buf.Device != nil && r.unmatched && source != abi.AnySource {
		c.engine.expect(int(c.members[source]), r)
	}
	return r.Wait()
}

func (c *comm) Isend(buf datatype.Buffer, dest, tag int) engine.Request {
	if r := c.startSend(buf, dest, tag, c.context); r != nil {
		return r
	}
	c.engine.outboxes[c.members[dest]].claimAhead()
	return engine.Sent
}

// Issend only offers the message, because the answer to an offer says that it has been matched.
func (c *comm) Issend(buf datatype.Buffer, dest, tag int) engine.Request {
	e := c.engine
	return e.send(e.outbox(int(c.members[dest])), buf, envelope{c.context, int32(c.rank), int32(tag)}, offerFrame)
}

func (c *comm) Irecv(buf datatype.Buffer, source, tag int) engine.Request {
	return c.startReceive(buf, source, tag, c.context)
}

func (c *comm) Probe(source, tag int) (engine.Status, bool) {
	if m := c.engine.matcher.findMessage(envelope{c.context, int32(source), int32(tag)}); m != nil {
		return m.status(), true
	}
	c.missed(source, tag)
	return engine.Status{}, false
}

func (c *comm) Take(source, tag int) (engine.Status, engine.Message) {
	if m := c.engine.matcher.takeMessage(envelope{c.context, int32(source), int32(tag)}); m != nil {
		return m.status(), taken{c.engine, m}
	}
	c.missed(source, tag)
	return engine.Status{}, nil
}

func (c *comm) missed(source, tag int) {
	e := c.engine
	e.lastProbe, e.probed = envelope{c.context, int32(source), int32(tag)}, &e.lastProbe
}

type taken struct {
	engine  *Engine
	message *message
}

func (t taken) Irecv(buf datatype.Buffer) engine.Request {
	r := t.engine.newRequest(buf, t.message.envelope)
	t.engine.claim(r, t.message)
	return r
}

// startSend returns nil if the message has already gone.
func (c *comm) startSend(buf datatype.Buffer, dest, tag int, context uint64) *request {
	e := c.engine
	o := e.outbox(int(c.members[dest]))
	to := envelope{context, int32(c.rank), int32(tag)}
	switch size := buf.Size(); {
	case buf.Device != nil && size <= eagerLimit && e.isExpected(o, buf, to):
	case o.sendInline(buf, to):
		return nil
	case size <= eagerLimit && o.spend(size):
		return e.send(o, buf, to, eagerFrame)
	}
	return e.send(o, buf, to, offerFrame)
}

func (e *Engine) send(o *outbox, buf datatype.Buffer, to envelope, kind frameKind) *request {
	r := e.newRequest(buf, to)
	if r.size = buf.Size(); kind == offerFrame {
		e.sending++
		if r.offeredTo, r.offered = o, true; buf.Device != nil && r.size > 0 {
			r.ticket = e.options.GPUPaths.Ticket(buf)
		}
	}
	r.stream()
	e.submit(o, r, kind)
	return r
}

func (c *comm) startReceive(buf datatype.Buffer, source, tag int, context uint64) *request {
	e := c.engine
	r := e.newRequest(buf, envelope{context, int32(source), int32(tag)})
	switch m := e.matcher.takeMessage(r.envelope); {
	case m == nil:
		e.matcher.addReceive(r)
	case m.offered:
		e.owed = append(e.owed, match{r, m})
	default:
		e.claim(r, m)
	}
	return r
}
