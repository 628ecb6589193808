package comm

import (
	"math"

	"rankyoke/core/abi"
	"rankyoke/core/datatype"
	"rankyoke/core/fault"
	"rankyoke/core/reduce"
)

func (m *Calls) Barrier(comm abi.Comm) error {
	a := m.check(comm)
	if a.err != nil {
		return a.err
	}
	return a.comm.Barrier()
}

func (m *Calls) Bcast(buffer abi.Addr, count int, t abi.Datatype, root int, comm abi.Comm) error {
	a := m.check(comm)
	buf := a.buffer(bcastBuffer, buffer, count, t)
	if a.root(root); a.err != nil {
		return a.err
	}
	return a.comm.Bcast(buf, root)
}

// reduction checks the arguments that all reductions have. An in-place send keeps its count and type.
func (a *checker) reduction(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, receives bool) (send, recv datatype.Buffer, _ reduce.Op) {
	if receives {
		recv = a.buffer(result, recvbuf, count, t)
	}
	if receives && sendbuf == abi.InPlace {
		send = datatype.Buffer{Addr: sendbuf, Count: count, Type: recv.Type}
	} else {
		send = a.buffer(operand, sendbuf, count, t)
	}
	return send, recv, a.op(op, send)
}

func (m *Calls) Reduce(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, root int, comm abi.Comm) error {
	a := m.check(comm)
	send, recv, bound := a.reduction(sendbuf, recvbuf, count, t, op, a.root(root))
	if a.err != nil {
		return a.err
	}
	return a.comm.Reduce(send, recv, bound, root)
}

func (m *Calls) Allreduce(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, comm abi.Comm) error {
	a := m.check(comm)
	send, recv, bound := a.reduction(sendbuf, recvbuf, count, t, op, true)
	if a.err != nil {
		return a.err
	}
	return a.comm.Allreduce(send, recv, bound)
}

func (m *Calls) Scan(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, comm abi.Comm) error {
	return m.scan(sendbuf, recvbuf, count, t, op, comm, false)
}

func (m *Calls) Exscan(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, comm abi.Comm) error {
	return m.scan(sendbuf, recvbuf, count, t, op, comm, true)
}

func (m *Calls) scan(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, comm abi.Comm, exclusive bool) error {
	a := m.check(comm)
	receives := !exclusive || a.comm.rank > 0 || sendbuf == abi.InPlace
	send, recv, bound := a.reduction(sendbuf, recvbuf, count, t, op, receives)
	if a.err != nil {
		return a.err
	}
	return a.comm.Scan(send, recv, bound, exclusive)
}

func (m *Calls) ReduceScatterBlock(sendbuf, recvbuf abi.Addr, recvcount int, t abi.Datatype, op abi.Op, comm abi.Comm) error {
	a := m.check(comm)
	send := datatype.Blocks{Buffer: a.buffer(scattered, inputOf(sendbuf, recvbuf), recvcount, t)}
	return a.reduceScatter(send, recvbuf, op)
}

func (m *Calls) ReduceScatter(sendbuf, recvbuf abi.Addr, recvcounts abi.Ptr[int32], t abi.Datatype, op abi.Op, comm abi.Comm) error {
	a := m.check(comm)
	counts, largest := a.counts(scattered, recvcounts)
	send := datatype.Blocks{Buffer: a.buffer(scattered, inputOf(sendbuf, recvbuf), largest, t), Counts: counts}
	m.offsets = m.offsets[:0]
	total := 0
	for _, count := range counts {
		if total > math.MaxInt32 {
			a.fail(fault.New(abi.ErrCount, "recvcounts add up to more than %d", math.MaxInt32).Fix("reduce the array in parts"))
		}
		m.offsets = append(m.offsets, int32(total))
		total += int(count)
	}
	send.Displs = m.offsets
	return a.reduceScatter(send, recvbuf, op)
}

func inputOf(sendbuf, recvbuf abi.Addr) abi.Addr {
	if sendbuf == abi.InPlace {
		return recvbuf
	}
	return sendbuf
}

func (a *checker) reduceScatter(send datatype.Blocks, recvbuf abi.Addr, op abi.Op) error {
	if a.err != nil {
		return a.err
	}
	recv := a.buffer(ownShare, recvbuf, send.Block(a.comm.rank).Count, send.Type.Handle)
	bound := a.op(op, recv)
	if a.err != nil {
		return a.err
	}
	return a.comm.ReduceScatter(send, recv, bound)
}

func (m *Calls) Gather(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, root int, comm abi.Comm) error {
	return m.gather(uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), root, comm)
}

func (m *Calls) Gatherv(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcounts, displs abi.Ptr[int32], recvtype abi.Datatype, root int, comm abi.Comm) error {
	return m.gather(uniform(sendbuf, sendcount, sendtype), varying(recvbuf, recvcounts, displs, recvtype), root, comm)
}

func (m *Calls) gather(one, all layout, root int, comm abi.Comm) error {
	a := m.check(comm)
	send, recv := a.rooted(sending, one, receiving, all, root)
	if a.err != nil {
		return a.err
	}
	return a.comm.Gather(send, recv, root)
}

func (m *Calls) Scatter(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, root int, comm abi.Comm) error {
	return m.scatter(uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), root, comm)
}

func (m *Calls) Scatterv(sendbuf abi.Addr, sendcounts, displs abi.Ptr[int32], sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, root int, comm abi.Comm) error {
	return m.scatter(varying(sendbuf, sendcounts, displs, sendtype), uniform(recvbuf, recvcount, recvtype), root, comm)
}

func (m *Calls) scatter(all, one layout, root int, comm abi.Comm) error {
	a := m.check(comm)
	recv, send := a.rooted(receiving, one, sending, all, root)
	if a.err != nil {
		return a.err
	}
	return a.comm.Scatter(send, recv, root)
}

// rooted checks each rank's one block and, at the root alone, the buffer that holds them all.
func (a *checker) rooted(oneRole *role, one layout, allRole *role, all layout, root int) (datatype.Buffer, datatype.Blocks) {
	if !a.root(root) {
		return a.buffer(oneRole, one.addr, one.count, one.datatype), datatype.Blocks{}
	}
	return a.bufferOrInPlace(oneRole, one.addr, one.count, one.datatype), a.blocks(allRole, all)
}

func (m *Calls) Allgather(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, comm abi.Comm) error {
	return m.allgather(uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), comm)
}

func (m *Calls) Allgatherv(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcounts, displs abi.Ptr[int32], recvtype abi.Datatype, comm abi.Comm) error {
	return m.allgather(uniform(sendbuf, sendcount, sendtype), varying(recvbuf, recvcounts, displs, recvtype), comm)
}

func (m *Calls) allgather(one, all layout, comm abi.Comm) error {
	a := m.check(comm)
	send := a.bufferOrInPlace(sending, one.addr, one.count, one.datatype)
	recv := a.blocks(receiving, all)
	if a.ownBlock(send, &recv); a.err != nil {
		return a.err
	}
	return a.comm.Allgather(send, recv)
}

func (m *Calls) Alltoall(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, comm abi.Comm) error {
	return m.alltoall(uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), comm)
}

func (m *Calls) Alltoallv(sendbuf abi.Addr, sendcounts, sdispls abi.Ptr[int32], sendtype abi.Datatype, recvbuf abi.Addr, recvcounts, rdispls abi.Ptr[int32], recvtype abi.Datatype, comm abi.Comm) error {
	return m.alltoall(varying(sendbuf, sendcounts, sdispls, sendtype), varying(recvbuf, recvcounts, rdispls, recvtype), comm)
}

func (m *Calls) alltoall(out, in layout, comm abi.Comm) error {
	a := m.check(comm)
	send := datatype.Blocks{Buffer: datatype.Buffer{Addr: abi.InPlace, Type: datatype.Byte}}
	if out.addr != abi.InPlace {
		send = a.blocks(sendingAll, out)
	}
	recv := a.blocks(fromAll, in)
	if !in.varying {
		a.ownBlock(send.Buffer, &recv)
	}
	if a.err != nil {
		return a.err
	}
	return a.comm.Alltoall(send, recv)
}
