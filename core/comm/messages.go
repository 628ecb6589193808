package comm

import (
	"cmp"
	"math"

	"rankyoke/core/abi"
	"rankyoke/core/datatype"
	"rankyoke/core/engine"
)

func (m *Calls) Send(buf abi.Addr, count int, t abi.Datatype, dest, tag int, comm abi.Comm) error {
	a := m.check(comm)
	buffer := a.buffer(theBuffer, buf, count, t)
	a.peer("dest", dest, false)
	if a.tag("tag", tag, false); a.err != nil || dest == abi.ProcNull {
		return a.err
	}
	return a.comm.Send(buffer, dest, tag)
}

func (m *Calls) Recv(buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, status abi.Ptr[abi.Status]) error {
	a := m.check(comm)
	buffer := a.buffer(theBuffer, buf, count, t)
	a.peer("source", source, true)
	if a.tag("tag", tag, true); a.err != nil {
		return a.err
	}
	return await(a.comm.receive(buffer, source, tag), status)
}

func (m *Calls) Isend(buf abi.Addr, count int, t abi.Datatype, dest, tag int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := m.check(comm)
	buffer := a.buffer(theBuffer, buf, count, t)
	a.peer("dest", dest, false)
	if a.tag("tag", tag, false); a.err != nil {
		return a.err
	}
	m.track(a.comm.send(buffer, dest, tag), comm, request)
	return nil
}

func (m *Calls) Irecv(buf abi.Addr, count int, t abi.Datatype, source, tag int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := m.check(comm)
	buffer := a.buffer(theBuffer, buf, count, t)
	a.peer("source", source, true)
	if a.tag("tag", tag, true); a.err != nil {
		return a.err
	}
	m.track(a.comm.receive(buffer, source, tag), comm, request)
	return nil
}

func (m *Calls) Sendrecv(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, dest, sendtag int,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, source, recvtag int, comm abi.Comm, status abi.Ptr[abi.Status],
) error {
	a := m.check(comm)
	out := a.buffer(sending, sendbuf, sendcount, sendtype)
	in := a.buffer(receiving, recvbuf, recvcount, recvtype)
	a.peer("dest", dest, false)
	a.peer("source", source, true)
	a.tag("sendtag", sendtag, false)
	if a.tag("recvtag", recvtag, true); a.err != nil {
		return a.err
	}
	sent := a.comm.send(out, dest, sendtag)
	received := a.comm.receive(in, source, recvtag)
	return cmp.Or(await(received, status), await(sent, 0))
}

func (m *Calls) GetCount(status abi.Ptr[abi.Status], handle abi.Datatype, count abi.Ptr[int32]) error {
	t := datatype.Lookup(handle)
	if t == nil {
		return badType("datatype", handle)
	}
	bytes := status.Ref().Bytes()
	if *count.Ref() = int32(bytes / t.Size); bytes%t.Size != 0 || bytes/t.Size > math.MaxInt32 {
		*count.Ref() = abi.Undefined
	}
	return nil
}

func (c *communicator) send(buf datatype.Buffer, dest, tag int) engine.Request {
	if dest == abi.ProcNull {
		return withNobody{}
	}
	return c.Isend(buf, dest, tag)
}

func (c *communicator) receive(buf datatype.Buffer, source, tag int) engine.Request {
	if source == abi.ProcNull {
		return withNobody{}
	}
	return c.Irecv(buf, source, tag)
}

// withNobody is a message to or from RYK_PROC_NULL.
type withNobody struct{}

func (withNobody) Test() bool { return true }

func (withNobody) Wait() (engine.Status, error) {
	return engine.Status{Source: abi.ProcNull, Tag: abi.AnyTag}, nil
}
