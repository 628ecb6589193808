package mpi

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// sendrecv is a send and a receive that go on together. Once it has started, it is their request.
type sendrecv struct {
	out, in transfer
	// copied holds the data to be sent, if the receive would overwrite that.
	copied         *datatype.Spare
	sent, received engine.Request
}

// checkPeers finishes the checks of a sendrecv, which has its buffers.
func (a *checker) checkPeers(x *sendrecv, dest, sendtag, source, recvtag int) {
	a.peer("dest", dest, false)
	a.peer("source", source, true)
	a.tag("sendtag", sendtag, false)
	a.tag("recvtag", recvtag, true)
	x.out = transfer{comm: a.comm, buf: x.out.buf, peer: dest, tag: sendtag, mode: Standard}
	x.in = transfer{comm: a.comm, buf: x.in.buf, peer: source, tag: recvtag, mode: incoming}
}

// checkApart advises a program whose two buffers overlap, and gives it the result that it meant.
func (a *checker) checkApart(x *sendrecv) {
	if a.err != nil || !overlap(x.out.buf, x.in.buf) || x.out.peer == abi.ProcNull || x.in.peer == abi.ProcNull {
		return
	}
	a.adviseInPlace(x.out.buf, x.in.buf, "use ryk_sendrecv_replace, which works in place")
	if a.err == nil {
		x.sendFromCopy()
	}
}

func (x *sendrecv) sendFromCopy() {
	x.copied = datatype.Snapshot(x.out.buf)
	x.out.buf = x.copied.Like(x.out.buf)
}

func (x *sendrecv) start(pp *PointToPoint) {
	// A standard send cannot fail to start.
	x.sent, _ = pp.start(&x.out)
	var err error
	x.received, err = pp.start(&x.in)
	if err != nil {
		fault.Raise(err)
	}
}

// Done tells whether both are.
func (x *sendrecv) Done() bool { return x.received.Done() && x.sent.Done() }

// Wait gives the status of the receive.
func (x *sendrecv) Wait() (engine.Status, error) {
	status, receiveError := x.received.Wait()
	_, sendError := x.sent.Wait()
	x.copied.Release()
	return status, cmp.Or(receiveError, sendError)
}

// Cancel does nothing, because only one of the two might be withdrawn.
func (x *sendrecv) Cancel() {}

func (pp *PointToPoint) runSendrecv(x *sendrecv, status abi.Ptr[abi.Status]) error {
	x.start(pp)
	got, err := x.Wait()
	report(got, status)
	return err
}

func (pp *PointToPoint) trackSendrecv(x *sendrecv, request abi.Ptr[abi.Request]) {
	x.start(pp)
	r := pp.calls.Requests.track(x, &x.in.comm.guard, request)
	r.purpose.setMessage(sendrecvPurpose, x.in.peer, x.in.tag)
}

// Sendrecv sends and receives at the same time.
func (pp *PointToPoint) Sendrecv(
	sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, dest, sendtag int,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, source, recvtag int,
	comm abi.Comm, status abi.Ptr[abi.Status],
) error {
	c := pp.calls.Comms.find(comm)
	out := datatype.Buffer{Addr: sendbuf, Count: sendcount, Type: pp.calls.Types.usual.find(sendtype)}
	in := datatype.Buffer{Addr: recvbuf, Count: recvcount, Type: pp.calls.Types.usual.find(recvtype)}
	if pp.isUsualSend(c, dest, sendtag) && pp.isUsualBuffer(sendbuf, sendcount, out.Type) &&
		pp.isUsualReceive(c, source, recvtag) && pp.isUsualBuffer(recvbuf, recvcount, in.Type) && !overlap(out, in) {
		var sent engine.Request = withNobody
		if dest != abi.ProcNull {
			sent = c.Isend(out, dest, sendtag)
		}
		got := withNobody.Status
		var receiveError error
		if source != abi.ProcNull {
			got, receiveError = c.Recv(in, source, recvtag)
		}
		report(got, status)
		_, sendError := sent.Wait()
		if receiveError != nil {
			return receiveError
		}
		return sendError
	}
	a := pp.calls.check(comm)
	var x sendrecv
	x.out.buf = a.bufferFor(dest, sending, sendbuf, sendcount, sendtype)
	x.in.buf = a.bufferFor(source, receiving, recvbuf, recvcount, recvtype)
	a.checkPeers(&x, dest, sendtag, source, recvtag)
	a.checkApart(&x)
	if a.err != nil {
		return a.err
	}
	return pp.runSendrecv(&x, status)
}

// Isendrecv starts Sendrecv.
func (pp *PointToPoint) Isendrecv(
	sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, dest, sendtag int,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, source, recvtag int,
	comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	a := pp.calls.check(comm)
	x := new(sendrecv)
	x.out.buf = a.bufferFor(dest, sending, sendbuf, sendcount, sendtype)
	x.in.buf = a.bufferFor(source, receiving, recvbuf, recvcount, recvtype)
	a.checkPeers(x, dest, sendtag, source, recvtag)
	a.checkApart(x)
	if a.err != nil {
		return a.err
	}
	pp.trackSendrecv(x, request)
	return nil
}

// SendrecvReplace sends a buffer and receives into it.
func (pp *PointToPoint) SendrecvReplace(
	buf abi.Addr, count int, t abi.Datatype, dest, sendtag, source, recvtag int,
	comm abi.Comm, status abi.Ptr[abi.Status],
) error {
	a := pp.calls.check(comm)
	var x sendrecv
	x.out.buf = a.buffer(theBuffer, buf, count, t)
	x.in.buf = x.out.buf
	a.checkPeers(&x, dest, sendtag, source, recvtag)
	if a.err != nil {
		return a.err
	}
	x.sendFromCopy()
	return pp.runSendrecv(&x, status)
}

// IsendrecvReplace starts SendrecvReplace.
func (pp *PointToPoint) IsendrecvReplace(
	buf abi.Addr, count int, t abi.Datatype, dest, sendtag, source, recvtag int,
	comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	a := pp.calls.check(comm)
	x := new(sendrecv)
	x.out.buf = a.buffer(theBuffer, buf, count, t)
	x.in.buf = x.out.buf
	a.checkPeers(x, dest, sendtag, source, recvtag)
	if a.err != nil {
		return a.err
	}
	x.sendFromCopy()
	pp.trackSendrecv(x, request)
	return nil
}
