package mpi

import (
	"math"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

func (cs *Collectives) Reduce(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, root int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	same := repeatOf(engine.Reduce, root, count, t, count, op)
	if c := cs.repeated(comm, same, sendbuf, recvbuf, request); c != nil {
		return c.Run(&c.call)
	}
	a := cs.calls.check(comm)
	a.collective(engine.Reduce, root)
	return a.remember(same, 1, 1, request, a.reduction(sendbuf, recvbuf, count, t, op, a.root(root), request))
}

func (cs *Collectives) Allreduce(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	same := repeatOf(engine.Allreduce, 0, count, t, count, op)
	if c := cs.repeated(comm, same, sendbuf, recvbuf, request); c != nil {
		return c.Run(&c.call)
	}
	a := cs.calls.check(comm)
	a.collective(engine.Allreduce, 0)
	return a.remember(same, 1, 1, request, a.reduction(sendbuf, recvbuf, count, t, op, true, request))
}

// sumIntegers adds up the ranks' 64-bit integers in place.
func (cs *Collectives) sumIntegers(values abi.Addr, count int, comm abi.Comm) error {
	return cs.Allreduce(abi.InPlace, values, count, abi.TypeInt64T, abi.OpSum, comm, 0)
}

func (cs *Collectives) Scan(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	a.collective(engine.Scan, 0)
	return a.reduction(sendbuf, recvbuf, count, t, op, true, request)
}

func (cs *Collectives) Exscan(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	if a.collective(engine.Exscan, 0); a.comm.rank == 0 {
		sendbuf = inputOf(sendbuf, recvbuf)
	}
	return a.reduction(sendbuf, recvbuf, count, t, op, a.comm.rank > 0, request)
}

func (a *checker) reduction(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, receives bool, request abi.Ptr[abi.Request]) error {
	call, apart := &a.comm.call, sendbuf != abi.InPlace
	if receives {
		call.Recv.Buffer, sendbuf = a.buffer(result, recvbuf, count, t), inputOf(sendbuf, recvbuf)
	}
	call.Send.Buffer = a.buffer(operand, sendbuf, count, t)
	return a.combine(op, count, apart, request)
}

func inputOf(sendbuf, recvbuf abi.Addr) abi.Addr {
	if sendbuf == abi.InPlace {
		return recvbuf
	}
	return sendbuf
}

func (cs *Collectives) ReduceScatterBlock(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	call := a.collective(engine.ReduceScatter, 0)
	call.Send.Buffer, call.Recv.Buffer = a.buffer(scattered, inputOf(sendbuf, recvbuf), count, t), a.buffer(ownShare, recvbuf, count, t)
	return a.combine(op, count*a.comm.size, sendbuf != abi.InPlace, request)
}

func (cs *Collectives) ReduceScatter(sendbuf, recvbuf abi.Addr, recvcounts abi.Ptr[int32], t abi.Datatype, op abi.Op, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	c, call := a.comm, a.collective(engine.ReduceScatter, 0)
	counts, total := a.lengths("recvcounts", recvcounts, "", c.size), 0
	if a.err != nil {
		return a.err
	}
	offsets := c.widen(counts)
	for rank, count := range counts {
		offsets[rank] = total
		total += int(count)
	}
	if offsets[c.size-1] > math.MaxInt32 {
		return fault.New(abi.ErrCount, "recvcounts add up to more than %d", math.MaxInt32).Fix("reduce the array in parts")
	}
	call.Send = datatype.Blocks{Buffer: a.buffer(scattered, inputOf(sendbuf, recvbuf), int(slices.Max(counts)), t), Counts: c.widen(counts), Displs: offsets}
	call.Recv.Buffer = a.buffer(ownShare, recvbuf, int(counts[c.rank]), t)
	return a.combine(op, total, sendbuf != abi.InPlace, request)
}

// combine launches a reduction whose input has so many elements in all. The engine gets them as plain memory.
// apart says that the program has not asked to work in place.
func (a *checker) combine(op abi.Op, elements int, apart bool, request abi.Ptr[abi.Request]) error {
	call := &a.comm.call
	t, receives := call.Send.Type, call.Recv.Type != nil
	a.within(operand, call.Send.Part(0, elements))
	if call.Op = a.op(op, call.Send.Buffer); a.err != nil {
		return a.err
	}
	call.Recv.Type = t
	shifted := apart && overlap(call.Send.Part(0, elements), call.Recv.Buffer)
	if shifted {
		a.adviseInPlace(call.Send.Buffer, call.Recv.Buffer, "pass RYK_IN_PLACE as sendbuf, with the input in recvbuf")
		shifted = call.Send.Addr != call.Recv.Addr
	}
	if t.Plain && !shifted && (call.Op.Own || t.Base.Plain) {
		return a.launch(request)
	}
	if t.Predefined() && !t.Plain && !call.Op.Own && call.Send.Device == nil && call.Recv.Device == nil {
		call.Send.Type, call.Recv.Type = t.Image(), t.Image()
		return a.launch(request)
	}

	recv := call.Recv.Buffer
	in := stage(call.Send.Part(0, elements), call.Op.Own)
	out := stage(recv, call.Op.Own)
	call.Send.Buffer, call.Recv.Buffer = in.plain.Part(0, call.Send.Count), out.plain
	finish := func() {
		if receives {
			out.elements.CopyTo(recv)
		}
		in.Release()
		out.Release()
	}
	return a.launchThen(finish, request)
}

// staged is a copy of a buffer that has gaps. For a predefined operation it is an array of the base type.
type staged struct {
	*datatype.Spare
	elements, plain datatype.Buffer
}

func stage(buf datatype.Buffer, own bool) staged {
	base := buf.Type.Base
	if own {
		base = datatype.Byte
	}
	each := buf.Type.Size / base.Size
	s := staged{Spare: datatype.NewSpare(buf.Count * each * base.Extent)}
	s.elements, s.plain = s.As(buf.Count*each, base), s.As(buf.Count, datatype.Packed(each*base.Extent, base))
	buf.CopyTo(s.elements)
	return s
}

func (ops *Ops) ReduceLocal(inbuf, inoutbuf abi.Addr, count int, t abi.Datatype, op abi.Op) error {
	a := ops.calls.checker()
	in, inout := a.buffer(localIn, inbuf, count, t), a.buffer(localInOut, inoutbuf, count, t)
	bound := a.op(op, in)
	switch size := in.Size(); {
	case a.err != nil || size == 0:
	case in.Device == nil && inout.Device == nil && in.Type.Plain && (bound.Own || in.Type.Base.Plain):
		bound.Combine(inout.Run(0, size), in.Run(0, size), inout.Run(0, size))
	default:
		x, y := stage(in, bound.Own), stage(inout, bound.Own)
		bound.Combine(y.Bytes, x.Bytes, y.Bytes)
		y.elements.CopyTo(inout)
		x.Release()
		y.Release()
	}
	return a.err
}
