package mpi

import (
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

// usualCountLimit is a count up to which no predefined type, of at most 32 bytes, makes a buffer too large.
const usualCountLimit = datatype.MaxBytes / 32

// message checks a send's or a receive's arguments. Its first test passes nearly every call.
func (a *checker) message(mode Mode, buf abi.Addr, count int, handle abi.Datatype, peer, tag int) datatype.Buffer {
	t := datatype.Lookup(handle)
	if t != nil && uint(count) <= usualCountLimit && buf >= abi.FirstValid && uint(peer) < uint(a.comm.peers) &&
		uint(tag) <= uint(a.calls.traits.TagLimit) && a.calls.host.GPUBuffers.Absent() {
		return datatype.Buffer{Addr: buf, Count: count, Type: t}
	}
	buffer := a.bufferFor(peer, theBuffer, buf, count, handle)
	if mode == incoming {
		a.peer("source", peer, true)
	} else {
		a.peer("dest", peer, false)
	}
	a.tag("tag", tag, mode == incoming)
	return buffer
}

// withNobody is a message to or from RYK_PROC_NULL.
var withNobody = &engine.Finished{Status: engine.Status{Source: abi.ProcNull, Tag: abi.AnyTag}}

// start begins any transfer. The calls below go round it in the usual cases, to save time.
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
	a := pp.calls.check(comm)
	out := a.message(mode, buf, count, t, dest, tag)
	if a.err != nil {
		return a.err
	}
	if mode == Standard && dest != abi.ProcNull && !pp.calls.strict {
		return a.comm.Send(out, dest, tag)
	}
	started, err := pp.start(&transfer{comm: a.comm, buf: out, peer: dest, tag: tag, mode: mode})
	if err != nil {
		return err
	}
	return await(started, 0)
}

// Recv is a blocking receive.
func (pp *PointToPoint) Recv(
	buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, status abi.Ptr[abi.Status],
) error {
	a := pp.calls.check(comm)
	in := a.message(incoming, buf, count, t, source, tag)
	if a.err != nil {
		return a.err
	}
	if source == abi.ProcNull {
		return await(withNobody, status)
	}
	if pp.calls.strict {
		err := pp.checkApartFromReceives(in)
		if err != nil {
			return err
		}
	}
	got, err := a.comm.Recv(in, source, tag)
	report(got, status)
	return err
}

// Isend starts a send in any mode.
func (pp *PointToPoint) Isend(
	mode Mode, buf abi.Addr, count int, t abi.Datatype, dest, tag int, comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	a := pp.calls.check(comm)
	out := a.message(mode, buf, count, t, dest, tag)
	if a.err != nil {
		return a.err
	}
	if mode != Standard || dest == abi.ProcNull || pp.calls.strict {
		return pp.startTracked(&transfer{comm: a.comm, buf: out, peer: dest, tag: tag, mode: mode}, request)
	}
	started := a.comm.Isend(out, dest, tag)
	r := pp.calls.Requests.track(started, &a.comm.guard, request)
	r.purpose.setMessage(sendPurpose, dest, tag)
	return nil
}

// Irecv starts a receive.
func (pp *PointToPoint) Irecv(
	buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	a := pp.calls.check(comm)
	in := a.message(incoming, buf, count, t, source, tag)
	if a.err != nil {
		return a.err
	}
	if source == abi.ProcNull || pp.calls.strict {
		return pp.startTracked(&transfer{comm: a.comm, buf: in, peer: source, tag: tag, mode: incoming}, request)
	}
	started := a.comm.Irecv(in, source, tag)
	r := pp.calls.Requests.track(started, &a.comm.guard, request)
	r.purpose.setMessage(receivePurpose, source, tag)
	return nil
}

func (pp *PointToPoint) startTracked(t *transfer, request abi.Ptr[abi.Request]) error {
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
	a := pp.calls.check(comm)
	buffer := a.message(mode, buf, count, t, peer, tag)
	if a.err != nil {
		return a.err
	}
	a.comm.holds++
	kept := &persistentMessage{messages: pp}
	kept.transfer = transfer{comm: a.comm, buf: buffer, peer: peer, tag: tag, mode: mode}
	r := pp.calls.Requests.keep(kept, &a.comm.guard, request)
	kept.transfer.describe(&r.purpose)
	return nil
}

// RecvInit makes a persistent request for a receive.
func (pp *PointToPoint) RecvInit(
	buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	return pp.SendInit(incoming, buf, count, t, source, tag, comm, request)
}
