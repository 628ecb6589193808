package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// toNeighbors is one message on each edge. The channel carries nothing else, so their order is enough to match them.
func (cs *Collectives) toNeighbors(out layout, oneBlock bool, in layout, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	c, t := a.comm, a.comm.topology
	if t == nil {
		a.fail(fault.New(abi.ErrTopology, "%s has no topology", c.title()).Fix("pass a communicator from ryk_cart_create or ryk_dist_graph_create_adjacent"))
		return a.err
	}
	c.numbers = c.numbers[:0]
	outgoing := len(t.Out.Ranks)
	if oneBlock {
		outgoing = 1
	}
	send, recv := a.blocks(sendingAll, out, outgoing), a.blocks(fromAll, in, len(t.In.Ranks))
	if a.err != nil {
		return a.err
	}
	all := make(engine.All, 0, len(t.In.Ranks)+len(t.Out.Ranks))
	for i := range t.In.Ranks {
		if block := t.ReceiveOrder(i); t.In.Ranks[block] != abi.ProcNull {
			all = append(all, c.channel.Irecv(recv.Block(block), int(t.In.Ranks[block]), 0))
		}
	}
	for block, dest := range t.Out.Ranks {
		if oneBlock {
			block = 0
		}
		if dest != abi.ProcNull {
			all = append(all, c.channel.Isend(send.Block(block), int(dest), 0))
		}
	}
	return cs.calls.Requests.trackOrAwait(all, &c.guard, request, 0)
}

func (cs *Collectives) NeighborAllgather(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	return cs.toNeighbors(uniform(sendbuf, sendcount, sendtype), true, uniform(recvbuf, recvcount, recvtype), comm, request)
}

func (cs *Collectives) NeighborAllgatherv(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcounts, displs abi.Ptr[int32], recvtype abi.Datatype, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	return cs.toNeighbors(uniform(sendbuf, sendcount, sendtype), true, varying(recvbuf, recvcounts, displs, recvtype), comm, request)
}

func (cs *Collectives) NeighborAlltoall(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype, recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, comm abi.Comm, request abi.Ptr[abi.Request]) error {
	return cs.toNeighbors(uniform(sendbuf, sendcount, sendtype), false, uniform(recvbuf, recvcount, recvtype), comm, request)
}

func (cs *Collectives) NeighborAlltoallv(sendbuf abi.Addr, sendcounts, sdispls abi.Ptr[int32], sendtype abi.Datatype,
	recvbuf abi.Addr, recvcounts, rdispls abi.Ptr[int32], recvtype abi.Datatype, comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	return cs.toNeighbors(varying(sendbuf, sendcounts, sdispls, sendtype), false, varying(recvbuf, recvcounts, rdispls, recvtype), comm, request)
}

func (cs *Collectives) NeighborAlltoallw(sendbuf abi.Addr, sendcounts abi.Ptr[int32], sdispls abi.Ptr[int], sendtypes abi.Ptr[abi.Datatype],
	recvbuf abi.Addr, recvcounts abi.Ptr[int32], rdispls abi.Ptr[int], recvtypes abi.Ptr[abi.Datatype], comm abi.Comm, request abi.Ptr[abi.Request],
) error {
	out := layout{form: mixedWide, addr: sendbuf, counts: sendcounts, displs: abi.Addr(sdispls), types: sendtypes}
	in := layout{form: mixedWide, addr: recvbuf, counts: recvcounts, displs: abi.Addr(rdispls), types: recvtypes}
	return cs.toNeighbors(out, false, in, comm, request)
}
