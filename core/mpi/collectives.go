package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Collectives owns the collective calls. What they remember is kept in each communicator.
type Collectives struct {
	calls *Calls
}

// Each collective's method serves its nonblocking form too. The blocking form passes no request.

// collective starts the communicator's scratch description afresh.
func (a *checker) collective(kind engine.Kind, root int) *engine.Collective {
	a.comm.call, a.comm.latest.repeat = engine.Collective{Kind: kind, Root: root}, repeat{}
	a.comm.numbers = a.comm.numbers[:0]
	return &a.comm.call
}

func (a *checker) launch(request abi.Ptr[abi.Request]) error {
	switch c := a.comm; {
	case a.err != nil:
	case request != 0:
		a.calls.Requests.track(c.Start(&c.call), &c.guard, request)
	case a.calls.compares:
		return a.calls.Collectives.runCompared(c)
	default:
		return c.Run(&c.call)
	}
	return a.err
}

// launchThen takes a last step when the collective is complete.
func (a *checker) launchThen(finish func(), request abi.Ptr[abi.Request]) error {
	if c := a.comm; request != 0 && a.err == nil {
		a.calls.Requests.track(engine.After(c.Start(&c.call), finish), &c.guard, request)
		return nil
	}
	defer finish()
	return a.launch(0)
}

func (cs *Collectives) Barrier(comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	a.collective(engine.Barrier, 0)
	return a.launch(request)
}

func (cs *Collectives) Bcast(buffer abi.Addr, count int, t abi.Datatype, root int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	same := repeatOf(engine.Bcast, root, count, t, count, t)
	if c := cs.repeated(comm, same, 0, buffer, request); c != nil {
		return c.Run(&c.call)
	}
	a := cs.calls.check(comm)
	a.collective(engine.Bcast, root).Recv.Buffer = a.buffer(bcastBuffer, buffer, count, t)
	a.root(root)
	return a.remember(same, 0, 1, request, a.launch(request))
}

func (cs *Collectives) Gather(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, root int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	same := repeatOf(engine.Gather, root, sendcount, sendtype, recvcount, recvtype)
	if c := cs.repeated(comm, same, sendbuf, recvbuf, request); c != nil {
		return c.Run(&c.call)
	}
	return cs.gather(same, uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), root, comm, request)
}

func (cs *Collectives) Gatherv(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcounts, displs abi.Ptr[int32], recvtype abi.Datatype, root int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	return cs.gather(unrepeatable, uniform(sendbuf, sendcount, sendtype), varying(recvbuf, recvcounts, displs, recvtype), root, comm, request)
}

func (cs *Collectives) Scatter(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, root int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	same := repeatOf(engine.Scatter, root, sendcount, sendtype, recvcount, recvtype)
	if c := cs.repeated(comm, same, sendbuf, recvbuf, request); c != nil {
		return c.Run(&c.call)
	}
	return cs.scatter(same, uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), root, comm, request)
}

func (cs *Collectives) Scatterv(sendbuf abi.Addr, sendcounts, displs abi.Ptr[int32], sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, root int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	return cs.scatter(unrepeatable, varying(sendbuf, sendcounts, displs, sendtype), uniform(recvbuf, recvcount, recvtype), root, comm, request)
}

func (cs *Collectives) Allgather(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	same := repeatOf(engine.Allgather, 0, sendcount, sendtype, recvcount, recvtype)
	if c := cs.repeated(comm, same, sendbuf, recvbuf, request); c != nil {
		return c.Run(&c.call)
	}
	return cs.allgather(same, uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), comm, request)
}

func (cs *Collectives) Allgatherv(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcounts, displs abi.Ptr[int32], recvtype abi.Datatype, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	return cs.allgather(unrepeatable, uniform(sendbuf, sendcount, sendtype), varying(recvbuf, recvcounts, displs, recvtype), comm, request)
}

func (cs *Collectives) Alltoall(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	same := repeatOf(engine.Alltoall, 0, sendcount, sendtype, recvcount, recvtype)
	if c := cs.repeated(comm, same, sendbuf, recvbuf, request); c != nil {
		return c.Run(&c.call)
	}
	return cs.alltoall(same, uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), comm, request)
}

func (cs *Collectives) Alltoallv(sendbuf abi.Addr, sendcounts, sdispls abi.Ptr[int32], sendtype abi.Datatype, recvbuf abi.Addr, recvcounts, rdispls abi.Ptr[int32], recvtype abi.Datatype, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	return cs.alltoall(unrepeatable, varying(sendbuf, sendcounts, sdispls, sendtype), varying(recvbuf, recvcounts, rdispls, recvtype), comm, request)
}

func (cs *Collectives) Alltoallw(sendbuf abi.Addr, sendcounts, sdispls abi.Ptr[int32], sendtypes abi.Ptr[abi.Datatype],
	recvbuf abi.Addr, recvcounts, rdispls abi.Ptr[int32], recvtypes abi.Ptr[abi.Datatype], comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	out := layout{form: mixed, addr: sendbuf, counts: sendcounts, displs: abi.Addr(sdispls), types: sendtypes}
	in := layout{form: mixed, addr: recvbuf, counts: recvcounts, displs: abi.Addr(rdispls), types: recvtypes}
	return cs.alltoall(unrepeatable, out, in, comm, request)
}

func (cs *Collectives) gather(same repeat, one, all layout, root int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	call := a.collective(engine.Gather, root)
	call.Varying = all.form != alike
	call.Send.Buffer, call.Recv = a.rooted(sending, one, receiving, all, root)
	return a.launchApart(same, 1, a.comm.size, request)
}

func (cs *Collectives) scatter(same repeat, all, one layout, root int, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	call := a.collective(engine.Scatter, root)
	call.Varying = all.form != alike
	call.Recv.Buffer, call.Send = a.rooted(receiving, one, sending, all, root)
	return a.launchApart(same, a.comm.size, 1, request)
}

// rooted checks each rank's one block and, at the root alone, the buffer that holds them all.
func (a *checker) rooted(oneRole *role, one layout, allRole *role, all layout, root int) (datatype.Buffer, datatype.Blocks) {
	if !a.root(root) {
		return a.buffer(oneRole, one.addr, one.count, one.datatype), datatype.Blocks{}
	}
	return a.bufferOrInPlace(oneRole, one.addr, one.count, one.datatype), a.blocks(allRole, all, a.comm.size)
}

func (cs *Collectives) allgather(same repeat, one, all layout, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	call := a.collective(engine.Allgather, 0)
	call.Send.Buffer = a.bufferOrInPlace(sending, one.addr, one.count, one.datatype)
	call.Recv = a.blocks(receiving, all, a.comm.size)
	a.ownBlock(call.Send.Buffer, &call.Recv)
	return a.launchApart(same, 1, a.comm.size, request)
}

func (cs *Collectives) alltoall(same repeat, out, in layout, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	call := a.collective(engine.Alltoall, 0)
	if call.Send = engine.InPlace; out.addr != abi.InPlace {
		call.Send = a.blocks(sendingAll, out, a.comm.size)
	}
	if call.Recv = a.blocks(fromAll, in, a.comm.size); in.form == alike {
		a.ownBlock(call.Send.Buffer, &call.Recv)
	}
	return a.launchApart(same, a.comm.size, a.comm.size, request)
}
