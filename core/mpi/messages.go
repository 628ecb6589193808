package mpi

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// PointToPoint owns sends, receives and probes.
type PointToPoint struct {
	calls      *Calls
	kept       table[abi.Message, keptMessage]
	unattended unattended
	// receiving holds the latest pending receives, for the strict checks.
	receiving []*transfer
}

// Mode is a way to send, or else to receive.
type Mode uint8

// The modes.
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

// persistentMessage is a send or a receive that is kept for later. It holds its communicator.
type persistentMessage struct {
	messages *PointToPoint
	transfer transfer
}

func (p *persistentMessage) start() (engine.Request, error) { return p.messages.start(&p.transfer) }
func (p *persistentMessage) free()                          { p.transfer.comm.release() }

// message checks a send's or a receive's arguments. Its first test passes nearly every call.
func (a *checker) message(mode Mode, buf abi.Addr, count int, handle abi.Datatype, peer, tag int) datatype.Buffer {
	if t := datatype.Lookup(handle); t != nil && count >= 0 && buf >= abi.FirstValid &&
		uint(peer) < uint(a.comm.peers) && uint(tag) <= uint(a.calls.traits.TagLimit) && a.calls.host.GPUBuffers.Absent() {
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

func (pp *PointToPoint) start(t *transfer) (engine.Request, error) {
	switch {
	case t.peer == abi.ProcNull:
		return withNobody, nil
	case pp.calls.strict && t.mode == incoming:
		return pp.receiveStrictly(*t)
	case pp.calls.strict && t.mode != Buffered:
		return pp.sendStrictly(*t), nil
	case t.mode == incoming:
		return t.comm.Irecv(t.buf, t.peer, t.tag), nil
	case t.mode == Standard:
		return t.comm.Isend(t.buf, t.peer, t.tag), nil
	case t.mode == Synchronous:
		return t.comm.Issend(t.buf, t.peer, t.tag), nil
	}
	return engine.Sent, pp.sendBuffered(t)
}

func (pp *PointToPoint) Send(mode Mode, buf abi.Addr, count int, t abi.Datatype, dest, tag int, comm abi.Comm) error {
	if mode != Standard || dest == abi.ProcNull || pp.calls.strict {
		return pp.Isend(mode, buf, count, t, dest, tag, comm, 0)
	}
	a := pp.calls.check(comm)
	out := a.message(mode, buf, count, t, dest, tag)
	if a.err != nil {
		return a.err
	}
	return a.comm.Send(out, dest, tag)
}

func (pp *PointToPoint) Recv(buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, status abi.Ptr[abi.Status]) error {
	a := pp.calls.check(comm)
	in := a.message(incoming, buf, count, t, source, tag)
	switch {
	case a.err != nil:
		return a.err
	case source == abi.ProcNull:
		return await(withNobody, status)
	case pp.calls.strict:
		a.note(pp.apartFromReceives(in))
	}
	if a.err != nil {
		return a.err
	}
	got, err := a.comm.Recv(in, source, tag)
	report(got, status)
	return err
}

// Isend waits if it has no request.
func (pp *PointToPoint) Isend(mode Mode, buf abi.Addr, count int, t abi.Datatype, peer, tag int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := pp.calls.check(comm)
	buffer := a.message(mode, buf, count, t, peer, tag)
	if a.err != nil {
		return a.err
	}
	var started engine.Request
	switch usual := peer != abi.ProcNull && !pp.calls.strict; {
	case usual && mode == Standard:
		started = a.comm.Isend(buffer, peer, tag)
	case usual && mode == incoming:
		started = a.comm.Irecv(buffer, peer, tag)
	default:
		if started, a.err = pp.start(&transfer{a.comm, buffer, peer, tag, mode}); a.err != nil {
			return a.err
		}
	}
	if request == 0 {
		return await(started, 0)
	}
	pp.calls.Requests.track(started, &a.comm.guard, request).purpose = purpose{int32(peer), int32(tag), true, mode}
	return nil
}

func (pp *PointToPoint) Irecv(buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	return pp.Isend(incoming, buf, count, t, source, tag, comm, request)
}

func (pp *PointToPoint) SendInit(mode Mode, buf abi.Addr, count int, t abi.Datatype, peer, tag int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := pp.calls.check(comm)
	checked := transfer{a.comm, a.message(mode, buf, count, t, peer, tag), peer, tag, mode}
	if a.err == nil {
		a.comm.holds++
		kept := &persistentMessage{messages: pp, transfer: checked}
		pp.calls.Requests.keep(kept, &a.comm.guard, request).purpose = purpose{int32(peer), int32(tag), true, mode}
	}
	return a.err
}

func (pp *PointToPoint) RecvInit(buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	return pp.SendInit(incoming, buf, count, t, source, tag, comm, request)
}

func (pp *PointToPoint) Sendrecv(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, dest, sendtag int,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, source, recvtag int, comm abi.Comm, status abi.Ptr[abi.Status],
) error {
	a := pp.calls.check(comm)
	out, in := a.bufferFor(dest, sending, sendbuf, sendcount, sendtype), a.bufferFor(source, receiving, recvbuf, recvcount, recvtype)
	if a.err == nil && overlap(out, in) && dest != abi.ProcNull && source != abi.ProcNull {
		a.adviseInPlace(out, in, "use ryk_sendrecv_replace, which works in place")
		copied := datatype.Snapshot(out)
		defer copied.Release()
		out = copied.Like(out)
	}
	return a.exchange(out, dest, sendtag, in, source, recvtag, status)
}

func (pp *PointToPoint) SendrecvReplace(buf abi.Addr, count int, t abi.Datatype, dest, sendtag, source, recvtag int, comm abi.Comm, status abi.Ptr[abi.Status]) error {
	a := pp.calls.check(comm)
	both := a.buffer(theBuffer, buf, count, t)
	if a.err != nil {
		return a.err
	}
	old := datatype.Snapshot(both)
	defer old.Release()
	return a.exchange(old.Like(both), dest, sendtag, both, source, recvtag, status)
}

func (a *checker) exchange(out datatype.Buffer, dest, sendtag int, in datatype.Buffer, source, recvtag int, status abi.Ptr[abi.Status]) error {
	a.peer("dest", dest, false)
	a.peer("source", source, true)
	a.tag("sendtag", sendtag, false)
	if a.tag("recvtag", recvtag, true); a.err != nil {
		return a.err
	}
	sent, _ := a.calls.PointToPoint.start(&transfer{a.comm, out, dest, sendtag, Standard})
	received, err := a.calls.PointToPoint.start(&transfer{a.comm, in, source, recvtag, incoming})
	if err != nil {
		fault.Raise(err)
	}
	return cmp.Or(await(received, status), await(sent, 0))
}
