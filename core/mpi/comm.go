package mpi

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/group"
	"rankyoke/core/mpi/topology"
)

// Comms owns the communicators.
type Comms struct {
	calls       *Calls
	world, self *communicator
	// openWorld is nil until ryk_init has been called, which a program with its own MPI may never do.
	openWorld *communicator
	made      table[abi.Comm, *communicator]
}

type communicator struct {
	engine.Comm
	object
	// rank and size are those of the local group.
	rank, size int
	// peers is how many ranks a message can name: those of the remote group, if there is one.
	peers int
	// remote is nil unless this is an intercommunicator.
	remote   group.Group
	topology *topology.Topology
	// channel carries the neighbour collectives.
	channel engine.Comm
	// holds counts the program's handle and the persistent requests.
	holds int

	// These are scratch for the collective that is being called, so that it allocates nothing.
	call    engine.Collective
	numbers []int
	latest  remembered
}

func (cs *Comms) describe(handle abi.Comm, c engine.Comm, h *handler) *communicator {
	cs.calls.host.Answers.SetComm(handle, c.Rank(), c.Size())
	return &communicator{Comm: c, object: newObject(handle, h), rank: c.Rank(), size: c.Size(), peers: c.Size(), holds: 1}
}

func (cs *Comms) find(handle abi.Comm) *communicator {
	switch handle {
	case abi.CommWorld:
		return cs.openWorld
	case abi.CommSelf:
		return cs.self
	}
	if c := cs.made.get(handle); c != nil {
		return *c
	}
	return nil
}

func (c *communicator) release() {
	if c.holds--; c.holds == 0 {
		if c.Free(); c.channel != nil {
			c.channel.Free()
		}
	}
}

func (cs *Comms) CommRank(comm abi.Comm, rank abi.Ptr[int32]) error {
	a := cs.calls.check(comm)
	return give(a.err, rank, int32(a.comm.rank))
}

func (cs *Comms) CommSize(comm abi.Comm, size abi.Ptr[int32]) error {
	a := cs.calls.check(comm)
	return give(a.err, size, int32(a.comm.size))
}

func (cs *Comms) CommTestInter(comm abi.Comm, flag abi.Ptr[int32]) error {
	return give(cs.calls.check(comm).err, flag, 0)
}

func (cs *Comms) CommCompare(comm1, comm2 abi.Comm, result abi.Ptr[int32]) error {
	a, b := cs.calls.check(comm1), cs.calls.check(comm2)
	if err := cmp.Or(a.err, b.err); err != nil {
		return err
	}
	likeness := group.Group(a.comm.Members()).Compare(b.comm.Members())
	if likeness == abi.Ident && comm1 != comm2 {
		likeness = abi.Congruent
	}
	return give(nil, result, int32(likeness))
}

// give writes a result, but only on success.
func give[T any](err error, to abi.Ptr[T], value T) error {
	if err == nil {
		to.Set(value)
	}
	return err
}
