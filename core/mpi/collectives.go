package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// These are the checks of the collectives that move data and combine none.

// Barrier checks a barrier.
func (cs *Collectives) Barrier(comm abi.Comm) Checked {
	a := cs.calls.checkCollective(comm)
	c := a.begin(engine.Barrier, 0)
	return a.checked(c)
}

// Bcast checks a broadcast.
func (cs *Collectives) Bcast(buffer abi.Addr, count int, t abi.Datatype, root int, comm abi.Comm) Checked {
	var same repeat
	same.setMovement(engine.Bcast, root, count, t, count, t)
	if c := cs.repeated(comm, &same, 0, buffer); c != nil {
		return Checked{collective: c}
	}
	a := cs.calls.checkCollective(comm)
	c := a.begin(engine.Bcast, root)
	if c == nil {
		return a.checked(nil)
	}
	if !a.comm.isInter() || root != abi.ProcNull {
		c.call.Recv.Buffer = a.buffer(bcastBuffer, buffer, count, t)
	}
	a.root(root)
	return a.checked(c).remember(&same, 0, 1)
}

// Gather checks a gather.
func (cs *Collectives) Gather(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, root int, comm abi.Comm,
) Checked {
	var same repeat
	same.setMovement(engine.Gather, root, sendcount, sendtype, recvcount, recvtype)
	if c := cs.repeated(comm, &same, sendbuf, recvbuf); c != nil {
		return Checked{collective: c}
	}
	k := cs.gather(uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), root, comm)
	return k.remember(&same, 1, k.peers())
}

// Gatherv checks a gather of blocks of different sizes.
func (cs *Collectives) Gatherv(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcounts, displs abi.Counts, recvtype abi.Datatype, root int, comm abi.Comm,
) Checked {
	return cs.gather(uniform(sendbuf, sendcount, sendtype), varying(recvbuf, recvcounts, displs, recvtype), root, comm)
}

// Scatter checks a scatter.
func (cs *Collectives) Scatter(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, root int, comm abi.Comm,
) Checked {
	var same repeat
	same.setMovement(engine.Scatter, root, sendcount, sendtype, recvcount, recvtype)
	if c := cs.repeated(comm, &same, sendbuf, recvbuf); c != nil {
		return Checked{collective: c}
	}
	k := cs.scatter(uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), root, comm)
	return k.remember(&same, k.peers(), 1)
}

// Scatterv checks a scatter of blocks of different sizes.
func (cs *Collectives) Scatterv(sendbuf abi.Addr, sendcounts, displs abi.Counts, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, root int, comm abi.Comm,
) Checked {
	return cs.scatter(varying(sendbuf, sendcounts, displs, sendtype), uniform(recvbuf, recvcount, recvtype), root, comm)
}

// Allgather checks an allgather.
func (cs *Collectives) Allgather(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, comm abi.Comm,
) Checked {
	var same repeat
	same.setMovement(engine.Allgather, 0, sendcount, sendtype, recvcount, recvtype)
	if c := cs.repeated(comm, &same, sendbuf, recvbuf); c != nil {
		return Checked{collective: c}
	}
	k := cs.allgather(uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), comm)
	return k.remember(&same, 1, k.peers())
}

// Allgatherv checks an allgather of blocks of different sizes.
func (cs *Collectives) Allgatherv(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcounts, displs abi.Counts, recvtype abi.Datatype, comm abi.Comm,
) Checked {
	return cs.allgather(uniform(sendbuf, sendcount, sendtype), varying(recvbuf, recvcounts, displs, recvtype), comm)
}

// Alltoall checks an alltoall.
func (cs *Collectives) Alltoall(sendbuf abi.Addr, sendcount int, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcount int, recvtype abi.Datatype, comm abi.Comm,
) Checked {
	var same repeat
	same.setMovement(engine.Alltoall, 0, sendcount, sendtype, recvcount, recvtype)
	if c := cs.repeated(comm, &same, sendbuf, recvbuf); c != nil {
		return Checked{collective: c}
	}
	k := cs.alltoall(uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype), comm)
	return k.remember(&same, k.peers(), k.peers())
}

// Alltoallv checks an alltoall of blocks of different sizes.
func (cs *Collectives) Alltoallv(sendbuf abi.Addr, sendcounts, sdispls abi.Counts, sendtype abi.Datatype,
	recvbuf abi.Addr, recvcounts, rdispls abi.Counts, recvtype abi.Datatype, comm abi.Comm,
) Checked {
	out := varying(sendbuf, sendcounts, sdispls, sendtype)
	in := varying(recvbuf, recvcounts, rdispls, recvtype)
	return cs.alltoall(out, in, comm)
}

// Alltoallw checks an alltoall of blocks of different types.
func (cs *Collectives) Alltoallw(sendbuf abi.Addr, sendcounts, sdispls abi.Counts, sendtypes abi.Ptr[abi.Datatype],
	recvbuf abi.Addr, recvcounts, rdispls abi.Counts, recvtypes abi.Ptr[abi.Datatype], comm abi.Comm,
) Checked {
	out := mixed(sendbuf, sendcounts, sdispls, sendtypes)
	in := mixed(recvbuf, recvcounts, rdispls, recvtypes)
	return cs.alltoall(out, in, comm)
}

// peers is how many blocks a buffer has that has one for each rank.
func (k Checked) peers() int {
	if k.err != nil {
		return 0
	}
	return k.collective.comm.peers
}

func (cs *Collectives) gather(one, all layout, root int, comm abi.Comm) Checked {
	a := cs.calls.checkCollective(comm)
	c := a.begin(engine.Gather, root)
	if c == nil {
		return a.checked(nil)
	}
	c.call.Send.Buffer, c.call.Recv = a.rooted(c, sending, &one, receiving, &all)
	a.separate(c, 1, a.comm.peers)
	return a.checked(c)
}

func (cs *Collectives) scatter(all, one layout, root int, comm abi.Comm) Checked {
	a := cs.calls.checkCollective(comm)
	c := a.begin(engine.Scatter, root)
	if c == nil {
		return a.checked(nil)
	}
	c.call.Recv.Buffer, c.call.Send = a.rooted(c, receiving, &one, sending, &all)
	a.separate(c, a.comm.peers, 1)
	return a.checked(c)
}

// rooted checks each rank's one block and, at the root alone, the buffer that holds them all.
func (a *checker) rooted(c *collective, oneRole *role, one *layout, allRole *role, all *layout) (
	block datatype.Buffer, blocks datatype.Blocks,
) {
	c.call.Varying = all.form != plainForm
	part := a.root(c.call.Root)
	switch {
	case part.isRoot && part.contributes:
		block = a.bufferOrInPlace(oneRole, one.addr, one.count, one.datatype)
	case part.contributes:
		block = a.buffer(oneRole, one.addr, one.count, one.datatype)
	}
	if part.isRoot {
		blocks = a.blocks(c, allRole, all, a.comm.peers)
	}
	return block, blocks
}

func (cs *Collectives) allgather(one, all layout, comm abi.Comm) Checked {
	a := cs.calls.checkCollective(comm)
	c := a.begin(engine.Allgather, 0)
	if c == nil {
		return a.checked(nil)
	}
	c.call.Send.Buffer = a.bufferOrInPlace(sending, one.addr, one.count, one.datatype)
	c.call.Recv = a.blocks(c, receiving, &all, a.comm.peers)
	a.ownBlock(c.call.Send.Buffer, &c.call.Recv)
	a.separate(c, 1, a.comm.peers)
	return a.checked(c)
}

func (cs *Collectives) alltoall(out, in layout, comm abi.Comm) Checked {
	a := cs.calls.checkCollective(comm)
	c := a.begin(engine.Alltoall, 0)
	if c == nil {
		return a.checked(nil)
	}
	if a.inPlace(out.addr) {
		c.call.Send = engine.InPlace
	} else {
		c.call.Send = a.blocks(c, toAll, &out, a.comm.peers)
	}
	c.call.Recv = a.blocks(c, fromAll, &in, a.comm.peers)
	if in.form == plainForm {
		a.ownBlock(c.call.Send.Buffer, &c.call.Recv)
	}
	a.separate(c, a.comm.peers, a.comm.peers)
	return a.checked(c)
}
