package mpi

import (
	"math"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// PointToPoint owns sends, receives and probes.
type PointToPoint struct {
	calls *Calls
	kept  table[abi.Message, keptMessage]
	// processBuffer is the one of ryk_buffer_attach, and buffers holds those of communicators and sessions.
	processBuffer attachedBuffer
	buffers       map[*object]*attachedBuffer
	// matchings exist for the communicators that have had a partitioned operation.
	matchings map[*object]*partitionMatching
	// receiving holds the latest pending receives, for the strict checks.
	receiving []*transfer
}

// forget drops what is kept for a communicator or a session that is being freed. Its messages still go.
func (pp *PointToPoint) forget(o *object) {
	delete(pp.buffers, o)
	delete(pp.matchings, o)
}

// Mode is a way to send, or else to receive.
type Mode uint8

// The modes. A ready send is a standard one.
const (
	Standard Mode = iota
	Synchronous
	Buffered
	incoming
)

// transfer is a checked send or receive.
type transfer struct {
	comm      *communicator
	buf       datatype.Buffer
	peer, tag int
	mode      Mode
}

// Most messages are usual: a modest array of a usual type, plainly in host memory, with the default checks. Send, Recv,
// Isend, Irecv and Sendrecv recognise those in a few comparisons, and hand them straight to the engine.
// All others, mistakes included, go through checkTransfer and start.

// isUsualBuffer takes the result of usualTypes.find.
func (pp *PointToPoint) isUsualBuffer(buf abi.Addr, count int, t *datatype.Type) bool {
	if t == nil || uint(count) > math.MaxInt32 || buf < abi.FirstValid || pp.calls.strict {
		return false
	}
	// A derived type's data may lie far from the address.
	devices := pp.calls.host.GPUBuffers
	return devices.Absent() || t.Plain && devices.SurelyOnHost(buf)
}

// isUsualSend takes the result of Comms.find.
func (pp *PointToPoint) isUsualSend(c *communicator, dest, tag int) bool {
	return c != nil && (uint(dest) < uint(c.peers) || dest == abi.ProcNull) &&
		uint(tag) <= uint(pp.calls.traits.TagLimit)
}

// isUsualReceive also accepts wildcards.
func (pp *PointToPoint) isUsualReceive(c *communicator, source, tag int) bool {
	return c != nil && (uint(source) < uint(c.peers) || source == abi.AnySource || source == abi.ProcNull) &&
		(uint(tag) <= uint(pp.calls.traits.TagLimit) || tag == abi.AnyTag)
}

// checkTransfer checks the arguments of any send or receive, and describes it in t.
func (pp *PointToPoint) checkTransfer(
	t *transfer, buf abi.Addr, count int, handle abi.Datatype, comm abi.Comm,
) error {
	a := pp.calls.check(comm)
	t.comm = a.comm
	t.buf = a.bufferFor(t.peer, theBuffer, buf, count, handle)
	if t.mode == incoming {
		a.peer("source", t.peer, true)
	} else {
		a.peer("dest", t.peer, false)
	}
	a.tag("tag", t.tag, t.mode == incoming)
	return a.err
}

// withNobody is a message to or from RYK_PROC_NULL.
var withNobody = &engine.Finished{Status: engine.Status{Source: abi.ProcNull, Tag: abi.AnyTag}}

// start begins any transfer.
func (pp *PointToPoint) start(t *transfer) (engine.Request, error) {
	switch {
	case t.peer == abi.ProcNull:
		return withNobody, nil
	case t.mode == Buffered:
		err := pp.sendBuffered(t)
		return engine.Sent, err
	case pp.calls.strict && t.mode == incoming:
		return pp.receiveStrictly(*t)
	case pp.calls.strict:
		return pp.sendStrictly(*t), nil
	case t.mode == incoming:
		return t.comm.Irecv(t.buf, t.peer, t.tag), nil
	case t.mode == Synchronous:
		return t.comm.Issend(t.buf, t.peer, t.tag), nil
	}
	return t.comm.Isend(t.buf, t.peer, t.tag), nil
}

// Send is a blocking send in any mode.
func (pp *PointToPoint) Send(mode Mode, buf abi.Addr, count int, t abi.Datatype, dest, tag int, comm abi.Comm) error {
	c := pp.calls.Comms.find(comm)
	usual := pp.calls.Types.usual.find(t)
	if mode == Standard && pp.isUsualSend(c, dest, tag) && pp.isUsualBuffer(buf, count, usual) {
		if dest == abi.ProcNull {
			return nil
		}
		return c.Send(datatype.Buffer{Addr: buf, Count: count, Type: usual}, dest, tag)
	}
	out := transfer{peer: dest, tag: tag, mode: mode}
	err := pp.checkTransfer(&out, buf, count, t, comm)
	if err != nil || dest == abi.ProcNull {
		return err
	}
	if mode == Standard && !pp.calls.strict {
		return out.comm.Send(out.buf, dest, tag)
	}
	started, err := pp.start(&out)
	if err != nil {
		return err
	}
	return await(started, 0)
}

// Recv is a blocking receive.
func (pp *PointToPoint) Recv(
	buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, status abi.Ptr[abi.Status],
) error {
	c := pp.calls.Comms.find(comm)
	usual := pp.calls.Types.usual.find(t)
	if pp.isUsualReceive(c, source, tag) && pp.isUsualBuffer(buf, count, usual) {
		if source == abi.ProcNull {
			report(withNobody.Status, status)
			return nil
		}
		got, err := c.Recv(datatype.Buffer{Addr: buf, Count: count, Type: usual}, source, tag)
		report(got, status)
		return err
	}
	in := transfer{peer: source, tag: tag, mode: incoming}
	err := pp.checkTransfer(&in, buf, count, t, comm)
	if err != nil {
		return err
	}
	if source == abi.ProcNull {
		return await(withNobody, status)
	}
	if pp.calls.strict {
		err := pp.checkApartFromReceives(in.buf)
		if err != nil {
			return err
		}
	}
	got, err := in.comm.Recv(in.buf, source, tag)
	report(got, status)
	return err
}

// Isend starts a send in any mode.
func (pp *PointToPoint) Isend(
	mode Mode, buf abi.Addr, count int, t abi.Datatype, dest, tag int, comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	c := pp.calls.Comms.find(comm)
	usual := pp.calls.Types.usual.find(t)
	if mode == Standard && pp.isUsualSend(c, dest, tag) && pp.isUsualBuffer(buf, count, usual) {
		var started engine.Request = withNobody
		if dest != abi.ProcNull {
			started = c.Isend(datatype.Buffer{Addr: buf, Count: count, Type: usual}, dest, tag)
		}
		r := pp.calls.Requests.track(started, &c.guard, request)
		r.purpose.setMessage(sendPurpose, dest, tag)
		return nil
	}
	return pp.startTracked(&transfer{peer: dest, tag: tag, mode: mode}, buf, count, t, comm, request)
}

// Irecv starts a receive.
func (pp *PointToPoint) Irecv(
	buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	c := pp.calls.Comms.find(comm)
	usual := pp.calls.Types.usual.find(t)
	if pp.isUsualReceive(c, source, tag) && pp.isUsualBuffer(buf, count, usual) {
		var started engine.Request = withNobody
		if source != abi.ProcNull {
			started = c.Irecv(datatype.Buffer{Addr: buf, Count: count, Type: usual}, source, tag)
		}
		r := pp.calls.Requests.track(started, &c.guard, request)
		r.purpose.setMessage(receivePurpose, source, tag)
		return nil
	}
	return pp.startTracked(&transfer{peer: source, tag: tag, mode: incoming}, buf, count, t, comm, request)
}

// startTracked checks and starts any transfer, and gives the program a request for it.
func (pp *PointToPoint) startTracked(
	t *transfer, buf abi.Addr, count int, handle abi.Datatype, comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	err := pp.checkTransfer(t, buf, count, handle, comm)
	if err != nil {
		return err
	}
	started, err := pp.start(t)
	if err != nil {
		return err
	}
	r := pp.calls.Requests.track(started, &t.comm.guard, request)
	t.describe(&r.purpose)
	return nil
}

func (t *transfer) describe(p *purpose) {
	if t.mode == incoming {
		p.setMessage(receivePurpose, t.peer, t.tag)
	} else {
		p.setMessage(sendPurpose, t.peer, t.tag)
	}
}

// persistentMessage is a send or a receive that is kept for later. It holds its communicator.
type persistentMessage struct {
	messages *PointToPoint
	transfer transfer
}

func (p *persistentMessage) start() (engine.Request, error) { return p.messages.start(&p.transfer) }

func (p *persistentMessage) free() { p.transfer.comm.release() }

// SendInit makes a persistent request for a send in any mode.
func (pp *PointToPoint) SendInit(
	mode Mode, buf abi.Addr, count int, t abi.Datatype, peer, tag int, comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	kept := &persistentMessage{messages: pp, transfer: transfer{peer: peer, tag: tag, mode: mode}}
	err := pp.checkTransfer(&kept.transfer, buf, count, t, comm)
	if err != nil {
		return err
	}
	c := kept.transfer.comm
	c.holds++
	r := pp.calls.Requests.keep(kept, &c.guard, request)
	kept.transfer.describe(&r.purpose)
	return nil
}

// RecvInit makes a persistent request for a receive.
func (pp *PointToPoint) RecvInit(
	buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	return pp.SendInit(incoming, buf, count, t, source, tag, comm, request)
}
