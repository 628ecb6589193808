package transport

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Group is one rank's view of a communicator's messages. It implements engine.Messages.
type Group struct {
	Endpoint *Endpoint
	members  []int32
	rank     int
	context  uint64
}

// Init sets the members, as numbered in the world, and this rank's place among them.
func (g *Group) Init(e *Endpoint, members []int32, rank int) {
	*g = Group{Endpoint: e, members: members, rank: rank}
}

// Open gives the group its context, before its first message. Every member must pass the same one, which no other
// group of theirs has had, and whose low ContextShift bits are zero.
func (g *Group) Open(context uint64) {
	g.context = context
	g.Endpoint.groups[context] = g
}

// Close undoes Open. Requests that are under way still complete.
func (g *Group) Close() { delete(g.Endpoint.groups, g.context) }

// Rank is this rank's number in the group.
func (g *Group) Rank() int { return g.rank }

// Size is the number of members.
func (g *Group) Size() int { return len(g.members) }

// Members gives each rank's number in the world.
func (g *Group) Members() []int32 { return g.members }

// Identity is the context.
func (g *Group) Identity() uint64 { return g.context }

// outgoing is the envelope of one of the program's messages.
func (g *Group) outgoing(tag int) envelope {
	return envelope{context: g.context, source: int32(g.rank), tag: int32(tag)}
}

// incoming is the envelope of one of the program's receives.
func (g *Group) incoming(source, tag int) envelope {
	return envelope{context: g.context, source: int32(source), tag: int32(tag)}
}

// inWorld translates a source, which may be a wildcard.
func (g *Group) inWorld(source int) int {
	if source == abi.AnySource {
		return source
	}
	return int(g.members[source])
}

// Send returns when the buffer may be used again.
func (g *Group) Send(buf datatype.Buffer, dest, tag int) error {
	o := g.Endpoint.outbox(int(g.members[dest]))
	sent := o.sendSmall(buf, g.outgoing(tag))
	if sent {
		return nil
	}
	r := g.Endpoint.startSend(o, buf, g.outgoing(tag))
	if r == nil {
		return nil
	}
	_, err := r.Wait()
	return err
}

// Isend returns engine.Sent if the message has already gone.
func (g *Group) Isend(buf datatype.Buffer, dest, tag int) engine.Request {
	return g.isend(buf, dest, g.outgoing(tag))
}

// IsendAside implements engine.Aside.
func (g *Group) IsendAside(buf datatype.Buffer, dest, tag int) engine.Request {
	return g.isend(buf, dest, g.outgoing(tag).in(asideSpace))
}

func (g *Group) isend(buf datatype.Buffer, dest int, to envelope) engine.Request {
	o := g.Endpoint.outbox(int(g.members[dest]))
	sent := o.sendSmall(buf, to)
	if !sent {
		r := g.Endpoint.startSend(o, buf, to)
		if r != nil {
			return r
		}
	}
	o.claimAhead()
	return engine.Sent
}

// Issend only offers the message, because the answer to an offer says that it has been matched.
func (g *Group) Issend(buf datatype.Buffer, dest, tag int) engine.Request {
	o := g.Endpoint.outbox(int(g.members[dest]))
	return g.Endpoint.offer(o, buf, g.outgoing(tag))
}

// startSend returns nil if the message has already gone.
func (e *Endpoint) startSend(o *outbox, buf datatype.Buffer, to envelope) *Request {
	if buf.Device != nil && e.isExpected(o, buf, to) {
		return e.offer(o, buf, to)
	}
	o.isStreaming = o.activitySeen == e.activity
	o.activitySeen = e.activity
	sent := o.sendAtOnce(buf, to)
	if sent {
		return nil
	}
	size := buf.Size()
	if size > EagerLimit && e.canStage(o, buf) {
		return e.stage(o, buf, to)
	}
	if size > EagerLimit || !o.hasCredit(charge(size)) {
		return e.offer(o, buf, to)
	}
	o.creditSpent += charge(size)
	r := e.newRequest(buf, to, o.peerRank)
	r.size = size
	r.sends = true
	r.beginStream()
	e.submit(o, r, eagerFrame)
	return r
}

func (e *Endpoint) newOffer(o *outbox, buf datatype.Buffer, to envelope) *Request {
	r := e.newRequest(buf, to, o.peerRank)
	r.size = buf.Size()
	r.sends = true
	r.offered = true
	r.revocable = true
	e.openOffers++
	return r
}

func (e *Endpoint) offer(o *outbox, buf datatype.Buffer, to envelope) *Request {
	r := e.newOffer(o, buf, to)
	if buf.Device != nil && r.size > 0 {
		r.ticket = e.GPUPaths.Ticket(buf)
	}
	r.beginStream()
	e.submit(o, r, offerFrame)
	return r
}

// Recv returns when the message is in the buffer. If that is the next to come from its source, it takes no request.
func (g *Group) Recv(buf datatype.Buffer, source, tag int) (engine.Status, error) {
	e := g.Endpoint
	wanted := g.incoming(source, tag)
	peer := g.inWorld(source)
	e.KeepUp()
	if peer == abi.AnySource || e.inboxes[peer] == nil || buf.Device != nil || !e.matcher.empty() {
		return e.receiveByRequest(buf, wanted, peer)
	}
	in := e.inboxes[peer]
	c := in.cell
	if !in.arrived() && !e.arrivesSoon(in) || !wanted.accepts(c.envelope) {
		return e.receiveByRequest(buf, wanted, peer)
	}
	e.activity++
	status := engine.Status{Source: c.source, Tag: c.tag, Bytes: c.size}
	switch {
	case c.isSmallMessageFor(buf):
		in.takeSmall(address(buf))
	case c.isOneFragmentFor(buf):
		in.takeFragment(buf)
	default:
		return e.receiveByRequest(buf, wanted, peer)
	}
	return status, nil
}

func (e *Endpoint) receiveByRequest(buf datatype.Buffer, wanted envelope, peer int) (engine.Status, error) {
	r := e.startReceive(buf, wanted, peer)
	if buf.Device != nil && r.unmatched && peer != abi.AnySource {
		e.expect(r)
	}
	return r.Wait()
}

// Irecv posts a receive.
func (g *Group) Irecv(buf datatype.Buffer, source, tag int) engine.Request {
	return g.Endpoint.startReceive(buf, g.incoming(source, tag), g.inWorld(source))
}

// IrecvAside implements engine.Aside.
func (g *Group) IrecvAside(buf datatype.Buffer, source, tag int) engine.Request {
	return g.Endpoint.startReceive(buf, g.incoming(source, tag).in(asideSpace), g.inWorld(source))
}

func (e *Endpoint) startReceive(buf datatype.Buffer, wanted envelope, peer int) *Request {
	r := e.newRequest(buf, wanted, peer)
	e.activity++
	var m *message
	if e.matcher.hasMessages() {
		m = e.matcher.takeMessage(wanted)
	}
	switch {
	case m == nil:
		e.matcher.addReceive(r)
	case m.offered:
		e.uncopied = append(e.uncopied, match{receive: r, message: m})
	default:
		e.claim(r, m)
	}
	return r
}

// Probe describes the message that a receive would get now, if there is one.
func (g *Group) Probe(source, tag int) (engine.Status, bool) {
	m := g.probe(source, tag)
	if m == nil {
		return engine.Status{}, false
	}
	return m.status(), true
}

// Take is Probe, but no other receive can get the message.
func (g *Group) Take(source, tag int) (engine.Status, engine.Message) {
	m := g.probe(source, tag)
	if m == nil {
		return engine.Status{}, nil
	}
	g.Endpoint.matcher.removeMessage(m)
	return m.status(), takenMessage{endpoint: g.Endpoint, message: m}
}

func (g *Group) probe(source, tag int) *message {
	e := g.Endpoint
	m := e.matcher.findMessage(g.incoming(source, tag))
	if m == nil {
		e.failedProbe.envelope = g.incoming(source, tag)
		e.failedProbe.valid = true
	}
	return m
}

type takenMessage struct {
	endpoint *Endpoint
	message  *message
}

func (t takenMessage) Irecv(buf datatype.Buffer) engine.Request {
	r := t.endpoint.newRequest(buf, t.message.envelope, t.message.from.peerRank)
	t.endpoint.claim(r, t.message)
	return r
}

// Channel carries the messages of one collective, which no receive of the program's can match.
type Channel struct {
	Group *Group
	Space Space
	Tag   int
	// Check travels with each message, so that the receiver can tell whether the sender is in the same call.
	Check uint8
	Owner Owner
}

// Isend returns nil if the message has already gone.
func (c *Channel) Isend(buf datatype.Buffer, dest int) *Request {
	g := c.Group
	to := c.outgoing()
	o := g.Endpoint.outbox(int(g.members[dest]))
	sent := o.sendSmall(buf, to)
	if sent {
		return nil
	}
	r := g.Endpoint.startSend(o, buf, to)
	if r != nil {
		r.owner = c.Owner
	}
	return r
}

// Offer is Isend, but leaves even a small message for its receiver to copy.
func (c *Channel) Offer(buf datatype.Buffer, dest int) *Request {
	g := c.Group
	o := g.Endpoint.outbox(int(g.members[dest]))
	r := g.Endpoint.offer(o, buf, c.outgoing())
	r.owner = c.Owner
	return r
}

func (c *Channel) outgoing() envelope {
	to := c.Group.outgoing(c.Tag).in(c.Space)
	to.context |= uint64(c.Check) << checkShift
	return to
}

// Irecv posts a receive.
func (c *Channel) Irecv(buf datatype.Buffer, source int) *Request {
	g := c.Group
	wanted := g.incoming(source, c.Tag).in(c.Space)
	r := g.Endpoint.startReceive(buf, wanted, g.inWorld(source))
	r.owner = c.Owner
	return r
}
