package mpi

import (
	"cmp"
	"fmt"
	"strconv"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/group"
	"rankyoke/core/mpi/intercomm"
	"rankyoke/core/mpi/topology"
)

// Comms owns the communicators.
type Comms struct {
	calls       *Calls
	world, self *communicator
	// openWorld is nil outside ryk_init and ryk_finalize. A program with sessions or its own MPI may never open it.
	openWorld *communicator
	// worldStarted says that the engine's world can be used, on which groups meet that share no communicator.
	worldStarted bool
	made         table[abi.Comm, *communicator]
	// serving gives the communicator that each persistent collective was made on, by the identity of its duplicate.
	serving map[uint64]*communicator
	// meetings counts the intercommunicators for which this rank has been a leader.
	meetings int32
}

type communicator struct {
	// Comm is an *intercomm.Comm if there is a remote group.
	engine.Comm
	// rank and size are those of the local group.
	rank, size int
	// peers is how many ranks a message can name: those of the remote group, if there is one.
	peers int
	// remote is nil unless this is an intercommunicator.
	remote group.Group

	// inCollective is set while a thread is inside a collective call. No other thread may then make one.
	inCollective bool
	// scratch is where the next collective is checked, so that it allocates nothing.
	scratch *collective
	recent  recentCalls

	object
	// session is the one that it comes from, or 0 if that is the world.
	session abi.Session
	// holds counts the program's handle and the persistent requests.
	holds    int
	topology *topology.Topology
	// channel carries the neighbour collectives of a topology.
	channel engine.Comm
	// channelTag is the tag of the latest persistent neighbour collective.
	channelTag int
}

func (cs *Comms) init(m *Calls) {
	cs.calls = m
	cs.serving = map[uint64]*communicator{}
	cs.world = cs.describe(abi.CommWorld, m.engine.World(), fatal)
	cs.world.name = "MPI_COMM_WORLD"
	// The front must not answer for it until it is open.
	m.host.Answers.ForgetComm(abi.CommWorld)
	cs.self = cs.describe(abi.CommSelf, m.engine.Self(), fatal)
	cs.self.name = "MPI_COMM_SELF"
}

func (cs *Comms) describe(handle abi.Comm, made engine.Comm, h *handler) *communicator {
	c := &communicator{
		Comm:   made,
		rank:   made.Rank(),
		size:   made.Size(),
		peers:  made.Size(),
		object: newObject(handle, h),
		holds:  1,
	}
	if inter, ok := made.(*intercomm.Comm); ok {
		c.remote = inter.RemoteMembers()
		c.peers = len(c.remote)
	}
	cs.calls.host.Answers.SetComm(handle, c.rank, c.size)
	cs.calls.Front.offer(c)
	return c
}

// adopt gives a new communicator its handle. It returns nil for a rank that was left out, and so has none.
func (cs *Comms) adopt(made engine.Comm, h *handler, session abi.Session, newcomm *abi.Comm) *communicator {
	if made == nil {
		*newcomm = abi.CommNull
		return nil
	}
	handle, entry := cs.made.add("communicators")
	c := cs.describe(handle, made, h)
	c.session = session
	*entry = c
	*newcomm = handle
	return c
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

func (c *communicator) isInter() bool { return c.remote != nil }

func (c *communicator) isPredefined() bool { return c.handle < uintptr(abi.FirstValid) }

// everyone is the intracommunicator of all the ranks: those of both groups, if there are two.
func (c *communicator) everyone() engine.Comm {
	if inter, ok := c.Comm.(*intercomm.Comm); ok {
		return inter.Both()
	}
	return c.Comm
}

// title is what a report calls a communicator.
func (c *communicator) title() string {
	switch {
	case c.isPredefined():
		return abi.Name(c.handle)
	case c.name != "":
		return strconv.Quote(c.name)
	}
	return "the communicator"
}

// knownAs is what every rank calls a communicator in a report about the whole job. It is empty if it has no name.
func (c *communicator) knownAs() string {
	if c.isPredefined() || c.name != "" {
		return c.title()
	}
	if inter, ok := c.Comm.(*intercomm.Comm); ok {
		return inter.String()
	}
	return ""
}

// NameOf is the program's name for one of the engine's communicators, or empty.
func (m *Calls) NameOf(identity uint64) string {
	cs := &m.Comms
	if c := cs.serving[identity]; c != nil {
		name := cmp.Or(c.knownAs(), "a communicator of "+fault.Count(c.size, "rank"))
		return fmt.Sprintf("%s (a persistent request)", name)
	}
	for _, c := range append([]**communicator{&cs.world, &cs.self}, cs.made.all()...) {
		channel := (*c).channel
		if (*c).Identity() == identity || channel != nil && channel.Identity() == identity {
			return (*c).knownAs()
		}
	}
	return ""
}

// CommRank gives the caller's rank in its own group.
func (cs *Comms) CommRank(comm abi.Comm, rank abi.Ptr[int32]) error {
	a := cs.calls.check(comm)
	return give(a.err, rank, int32(a.comm.rank))
}

// CommSize gives the size of the caller's own group.
func (cs *Comms) CommSize(comm abi.Comm, size abi.Ptr[int32]) error {
	a := cs.calls.check(comm)
	return give(a.err, size, int32(a.comm.size))
}

// CommCompare compares two communicators. Two intercommunicators are as alike as their less alike groups.
func (cs *Comms) CommCompare(comm1, comm2 abi.Comm, result abi.Ptr[int32]) error {
	a := cs.calls.check(comm1)
	b := cs.calls.check(comm2)
	if err := cmp.Or(a.err, b.err); err != nil {
		return err
	}
	local := groupOf(a.comm).Compare(groupOf(b.comm))
	remote := a.comm.remote.Compare(b.comm.remote)
	switch {
	case comm1 == comm2:
		result.Set(abi.Ident)
	case local == abi.Unequal || remote == abi.Unequal:
		result.Set(abi.Unequal)
	case local == abi.Similar || remote == abi.Similar:
		result.Set(abi.Similar)
	default:
		result.Set(abi.Congruent)
	}
	return nil
}

// CommFree frees a communicator, and waits for nobody.
func (cs *Comms) CommFree(comm abi.Ptr[abi.Comm]) error { return cs.free(comm.Ref()) }

// CommDisconnect frees a communicator once every rank has come to do so.
func (cs *Comms) CommDisconnect(comm abi.Ptr[abi.Comm]) error {
	if c := cs.find(*comm.Ref()); c != nil && !c.isPredefined() {
		if err := cs.calls.Collectives.Barrier(*comm.Ref()).Run(); err != nil {
			return c.blame(err)
		}
	}
	return cs.CommFree(comm)
}

func (cs *Comms) free(comm *abi.Comm) error {
	a := cs.calls.check(*comm)
	if a.err != nil {
		return a.err
	}
	c := a.comm
	if c.isPredefined() {
		return c.blame(fault.New(abi.ErrComm, "comm is %s, which cannot be freed", c.title()).
			Fix("free only communicators that the program made"))
	}
	if err := cs.calls.Attributes.deleteAll(&c.object); err != nil {
		return c.blame(err)
	}
	cs.discard(c, comm)
	return nil
}

// freeAllOf frees a session's communicators. A delete callback may itself free some.
func (cs *Comms) freeAllOf(session abi.Session) error {
	var handles []abi.Comm
	for _, entry := range cs.made.all() {
		if c := *entry; c.session == session {
			handles = append(handles, abi.Comm(c.handle))
		}
	}
	for _, handle := range handles {
		if cs.find(handle) == nil {
			continue
		}
		if err := cs.free(&handle); err != nil {
			return err
		}
	}
	return nil
}

// discard takes back the program's handle.
func (cs *Comms) discard(c *communicator, comm *abi.Comm) {
	handle := abi.Comm(c.handle)
	cs.calls.host.Answers.ForgetComm(handle)
	cs.calls.Front.withdraw(handle)
	cs.calls.PointToPoint.forget(&c.object)
	cs.made.remove(handle)
	*comm = abi.CommNull
	c.release()
}

// release ends one hold. The last frees the engine's communicators.
func (c *communicator) release() {
	c.holds--
	if c.holds > 0 {
		return
	}
	c.Free()
	if c.channel != nil {
		c.channel.Free()
	}
}
