package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// adopt gives a new communicator, which may be nil, its handle and its parent's error handler.
func (cs *Comms) adopt(made engine.Comm, parent *communicator, newcomm *abi.Comm) *communicator {
	if made == nil {
		*newcomm = abi.CommNull
		return nil
	}
	handle, c := cs.made.add("communicators")
	*c, *newcomm = cs.describe(handle, made, parent.handler), handle
	return *c
}

func (cs *Comms) CommDup(comm abi.Comm, newcomm abi.Ptr[abi.Comm]) error {
	return cs.CommDupWithInfo(comm, abi.InfoNull, newcomm)
}

func (cs *Comms) CommDupWithInfo(comm abi.Comm, info abi.Info, newcomm abi.Ptr[abi.Comm]) error {
	a := cs.calls.check(comm)
	hints := a.hints(info)
	if a.err != nil {
		return a.err
	}
	made, err := a.comm.Dup()
	if err != nil {
		return err
	}
	c := cs.adopt(made, a.comm, newcomm.Ref())
	if c.hints = slices.Clone(hints); a.comm.topology != nil {
		if err := c.arrange(a.comm.topology); err != nil {
			return err
		}
	}
	return cs.inherit(c, a.comm, newcomm)
}

func (cs *Comms) CommIdup(comm abi.Comm, newcomm abi.Ptr[abi.Comm], request abi.Ptr[abi.Request]) error {
	a := cs.calls.check(comm)
	if a.err != nil {
		return a.err
	}
	made, started := a.comm.StartDup()
	c := cs.adopt(made, a.comm, newcomm.Ref())
	if c.topology = a.comm.topology; c.topology != nil {
		// Open MPI may confuse two duplicates of one communicator that are under way at once, and hang.
		var second engine.Request
		c.channel, second = a.comm.channel.StartDup()
		started = engine.All{started, second}
	}
	// A callback's failure waits for the request, because the communicator cannot be freed until then.
	failure := cs.calls.Attributes.copyAll(&c.object, &a.comm.object)
	cs.calls.Requests.track(engine.All{started, &engine.Finished{Err: failure}}, &a.comm.guard, request)
	return nil
}

// inherit copies the attributes, and takes the new communicator back if a callback refuses.
func (cs *Comms) inherit(c, parent *communicator, newcomm abi.Ptr[abi.Comm]) error {
	err := cs.calls.Attributes.copyAll(&c.object, &parent.object)
	if err != nil {
		_ = cs.calls.Attributes.deleteAll(&c.object)
		cs.discard(c, newcomm.Ref())
	}
	return err
}

func (cs *Comms) CommSplit(comm abi.Comm, color, key int, newcomm abi.Ptr[abi.Comm]) error {
	return cs.Split(comm, color, key, newcomm.Ref())
}

// Split is CommSplit for a result in Go's memory.
func (cs *Comms) Split(comm abi.Comm, color, key int, newcomm *abi.Comm) error {
	a := cs.calls.check(comm)
	if color < 0 && color != abi.Undefined {
		a.fail(fault.New(abi.ErrArg, "color is %d", color).Fix("pass a color of 0 or more, or RYK_UNDEFINED to stay out"))
	}
	_, err := a.split(color, key, newcomm)
	return err
}

func (a *checker) split(color, key int, newcomm *abi.Comm) (*communicator, error) {
	if a.err != nil {
		return nil, a.err
	}
	made, err := a.comm.Split(color, key)
	if err != nil {
		return nil, err
	}
	return a.calls.Comms.adopt(made, a.comm, newcomm), nil
}

func (cs *Comms) CommSplitType(comm abi.Comm, splitType, key int, info abi.Info, newcomm abi.Ptr[abi.Comm]) error {
	a := cs.calls.check(comm)
	if splitType != abi.CommTypeShared && splitType != abi.Undefined {
		a.fail(fault.New(abi.ErrArg, "split_type is %d", splitType).Fix("pass RYK_COMM_TYPE_SHARED, or RYK_UNDEFINED to stay out"))
	}
	if a.hints(info); a.err != nil {
		return a.err
	}
	made, err := a.comm.SplitByNode(splitType == abi.CommTypeShared, key)
	if err == nil {
		cs.adopt(made, a.comm, newcomm.Ref())
	}
	return err
}

// ranksOf finds a group's members in the communicator, and this rank in the group.
func (a *checker) ranksOf(handle abi.Group) (ranks []int32, own int) {
	members := a.group("group", handle)
	if a.err != nil {
		return nil, -1
	}
	places := groupOf(a.comm).Ranks()
	for _, member := range members {
		rank, found := places[member]
		if ranks = append(ranks, rank); !found {
			a.fail(fault.New(abi.ErrGroup, "the group holds world rank %d, which is not in the communicator", member).
				Fix("make the group from that communicator's own, with ryk_comm_group"))
		}
	}
	return ranks, slices.Index(ranks, int32(a.comm.rank))
}

// CommCreate lets ranks pass different groups, which then have different first members.
func (cs *Comms) CommCreate(comm abi.Comm, group abi.Group, newcomm abi.Ptr[abi.Comm]) error {
	a := cs.calls.check(comm)
	ranks, own := a.ranksOf(group)
	color := abi.Undefined
	if own >= 0 {
		color = int(ranks[0])
	}
	_, err := a.split(color, own, newcomm.Ref())
	return err
}

func (cs *Comms) CommCreateGroup(comm abi.Comm, group abi.Group, tag int, newcomm abi.Ptr[abi.Comm]) error {
	a := cs.calls.check(comm)
	ranks, own := a.ranksOf(group)
	if a.tag("tag", tag, false); a.err != nil || own < 0 {
		return give(a.err, newcomm, abi.CommNull)
	}
	made, err := a.comm.Subset(ranks, tag)
	if err == nil {
		cs.adopt(made, a.comm, newcomm.Ref())
	}
	return err
}

func (cs *Comms) CommFree(comm abi.Ptr[abi.Comm]) error { return cs.Free(comm.Ref()) }

// Free is CommFree for a handle in Go's memory.
func (cs *Comms) Free(comm *abi.Comm) error {
	a := cs.calls.check(*comm)
	switch c := a.comm; {
	case a.err != nil:
		return a.err
	case c == cs.world || c == cs.self:
		return c.blame(fault.New(abi.ErrComm, "comm is %s, which cannot be freed", abi.Name(c.handle)).Fix("free only communicators that the program made"))
	}
	if err := cs.calls.Attributes.deleteAll(&a.comm.object); err != nil {
		return a.comm.blame(err)
	}
	cs.discard(a.comm, comm)
	return nil
}

func (cs *Comms) discard(c *communicator, comm *abi.Comm) {
	cs.calls.host.Answers.ForgetComm(abi.Comm(c.handle))
	cs.made.remove(abi.Comm(c.handle))
	*comm = abi.CommNull
	c.release()
}
