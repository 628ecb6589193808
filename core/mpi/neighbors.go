package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// A neighbour collective is one message on each edge of a topology. They travel on the communicator's channel, which
// carries nothing else, so their order is enough to match them.

// sharedChannelTag is the tag of every neighbour collective that is not persistent.
const sharedChannelTag = 0

// NeighborAllgather checks a call that sends one block to every neighbour.
func (cs *Collectives) NeighborAllgather(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, comm abi.Comm,
) Checked {
	out := uniform(sendbuf, sendcount, sendtype)
	in := uniform(recvbuf, recvcount, recvtype)
	return cs.toNeighbors(engine.Allgather, &out, &in, comm)
}

// NeighborAllgatherv is NeighborAllgather for blocks of different sizes.
func (cs *Collectives) NeighborAllgatherv(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcounts, displs abi.Counts, recvtype abi.Datatype, comm abi.Comm,
) Checked {
	out := uniform(sendbuf, sendcount, sendtype)
	in := varying(recvbuf, recvcounts, displs, recvtype)
	return cs.toNeighbors(engine.Allgather, &out, &in, comm)
}

// NeighborAlltoall checks a call that exchanges a block with each neighbour.
func (cs *Collectives) NeighborAlltoall(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, comm abi.Comm,
) Checked {
	out := uniform(sendbuf, sendcount, sendtype)
	in := uniform(recvbuf, recvcount, recvtype)
	return cs.toNeighbors(engine.Alltoall, &out, &in, comm)
}

// NeighborAlltoallv is NeighborAlltoall for blocks of different sizes.
func (cs *Collectives) NeighborAlltoallv(sendbuf abi.Addr, sendcounts, sdispls abi.Counts, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcounts, rdispls abi.Counts, recvtype abi.Datatype, comm abi.Comm,
) Checked {
	out := varying(sendbuf, sendcounts, sdispls, sendtype)
	in := varying(recvbuf, recvcounts, rdispls, recvtype)
	return cs.toNeighbors(engine.Alltoall, &out, &in, comm)
}

// NeighborAlltoallw is NeighborAlltoall for blocks of different types. Its displacements always have 64 bits.
func (cs *Collectives) NeighborAlltoallw(
	sendbuf abi.Addr, sendcounts abi.Counts, sdispls abi.Ptr[int], sendtypes abi.Ptr[abi.Datatype],
	recvbuf abi.Addr, recvcounts abi.Counts, rdispls abi.Ptr[int], recvtypes abi.Ptr[abi.Datatype], comm abi.Comm,
) Checked {
	out := mixed(sendbuf, sendcounts, abi.WideCounts(sdispls), sendtypes)
	in := mixed(recvbuf, recvcounts, abi.WideCounts(rdispls), recvtypes)
	return cs.toNeighbors(engine.Alltoall, &out, &in, comm)
}

// toNeighbors checks an allgather, which has one block to send, or an alltoall, which has one for each edge.
func (cs *Collectives) toNeighbors(kind engine.Kind, out, in *layout, comm abi.Comm) Checked {
	a := cs.calls.checkCollective(comm)
	t := a.comm.topology
	if t == nil {
		a.fail(fault.New(abi.ErrTopology, "%s has no topology", a.comm.title()).
			Fix("pass a communicator from ryk_cart_create or ryk_dist_graph_create_adjacent"))
	}
	c := a.begin(kind, 0)
	if c == nil {
		return a.checked(nil)
	}
	outgoing := len(t.Out.Ranks)
	if kind == engine.Allgather {
		outgoing = 1
	}
	c.toNeighbors = true
	c.call.Send = a.blocks(c, toAll, out, outgoing)
	c.call.Recv = a.blocks(c, fromAll, in, len(t.In.Ranks))
	return a.checked(c)
}

func (c *collective) startToNeighbors(tag int) engine.Request {
	t := c.comm.topology
	channel := c.comm.channel
	all := make(engine.All, 0, len(t.In.Ranks)+len(t.Out.Ranks))
	for i := range t.In.Ranks {
		edge := t.ReceiveOrder(i)
		if source := t.In.Ranks[edge]; source != abi.ProcNull {
			received := channel.Irecv(c.call.Recv.Block(edge), int(source), tag)
			all = append(all, received)
		}
	}
	for edge, dest := range t.Out.Ranks {
		if dest == abi.ProcNull {
			continue
		}
		block := c.call.Send.Buffer
		if c.call.Kind == engine.Alltoall {
			block = c.call.Send.Block(edge)
		}
		sent := channel.Isend(block, int(dest), tag)
		all = append(all, sent)
	}
	return all
}
