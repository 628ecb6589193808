// Package mpi gives MPI's calls their meaning above any engine: it owns the handles and checks the arguments.
// The exported methods of Calls are the rows of the API table. They run with the rank's lock held.
package mpi

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/devcomm"
	"rankyoke/core/mpi/group"
	"rankyoke/core/mpi/topology"
)

// Host is what the calls need of the process around them.
type Host struct {
	Answers    *abi.Answers
	Lock       *engine.Lock
	Tokens     *Tokens
	Codes      *Codes
	GPUBuffers *devcomm.Buffers
	Checks     *engine.Checks
	// CallBack runs a function of the program's on this thread.
	CallBack func(abi.Function, *[7]uintptr) int
	// Warn speaks of an error that the program may never look at.
	Warn func(string)
	// Command is the program's name and arguments.
	Command []string
}

// Calls is a rank's objects.
type Calls struct {
	Files Files

	host        Host
	engine      engine.Engine
	traits      engine.Traits
	world, self *communicator
	// openWorld is nil until ryk_init has been called, which a program with its own MPI may never do.
	openWorld  *communicator
	comms      table[abi.Comm, *communicator]
	requests   table[abi.Request, request]
	kept       table[abi.Message, keptMessage]
	groups     table[abi.Group, group.Group]
	ops        table[abi.Op, operation]
	infos      table[abi.Info, hints]
	handlers   table[abi.Errhandler, *handler]
	keyvals    table[uintptr, *keyval]
	types      types
	unattended unattended

	// These are for strict.go. compares says that the engine leaves comparing collectives to it.
	strict, compares bool
	receiving        []*transfer
}

type communicator struct {
	engine.Comm
	guard
	labels
	rank, size int
	hints      hints
	topology   *topology.Topology
	// channel carries the neighbour collectives.
	channel engine.Comm
	// holds counts the program's handle and the persistent requests.
	holds int

	// These are scratch for the collective that is being called, so that it allocates nothing.
	call    engine.Collective
	numbers []int
	latest  remembered
}

// New starts with the predefined objects.
func New(e engine.Engine, host Host) *Calls {
	m := &Calls{host: host, engine: e, traits: e.Traits()}
	m.strict, m.compares = host.Checks.Strict, host.Checks.Strict && !m.traits.Compares
	m.Files = Files{calls: m, unopened: guard{uintptr(abi.FileNull), returnsByDefault}}
	// Each kind starts elsewhere, so that an argument in the wrong place is seldom a valid handle.
	m.types.derived.skip, m.groups.skip, m.ops.skip, m.infos.skip, m.handlers.skip = 16, 32, 48, 64, 80
	m.kept.skip, m.keyvals.skip, m.Files.open.skip = 96, 104, 112
	m.types.labels, m.types.kinds = map[abi.Datatype]*labels{}, map[[3]int]abi.Datatype{}
	host.Tokens.wakeThrough(e)
	m.world = m.describe(abi.CommWorld, e.World(), fatal)
	m.self = m.describe(abi.CommSelf, e.Self(), fatal)
	m.world.name, m.self.name = "MPI_COMM_WORLD", "MPI_COMM_SELF"
	return m
}

// OpenWorld makes RYK_COMM_WORLD usable.
func (m *Calls) OpenWorld() { m.openWorld = m.world }

func (m *Calls) describe(handle abi.Comm, c engine.Comm, h *handler) *communicator {
	m.host.Answers.SetComm(handle, c.Rank(), c.Size())
	return &communicator{Comm: c, guard: guard{uintptr(handle), h}, rank: c.Rank(), size: c.Size(), holds: 1}
}

func (m *Calls) find(handle abi.Comm) *communicator {
	switch handle {
	case abi.CommWorld:
		return m.openWorld
	case abi.CommSelf:
		return m.self
	}
	if c := m.comms.get(handle); c != nil {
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

// Engine gives the library's own collectives a communicator to run on.
func (m *Calls) Engine(handle abi.Comm) (engine.Comm, error) {
	a := m.check(handle)
	return a.comm.Comm, a.err
}

func (m *Calls) CommRank(comm abi.Comm, rank abi.Ptr[int32]) error {
	a := m.check(comm)
	return give(a.err, rank, int32(a.comm.rank))
}

func (m *Calls) CommSize(comm abi.Comm, size abi.Ptr[int32]) error {
	a := m.check(comm)
	return give(a.err, size, int32(a.comm.size))
}

func (m *Calls) CommTestInter(comm abi.Comm, flag abi.Ptr[int32]) error {
	return give(m.check(comm).err, flag, 0)
}

func (m *Calls) CommCompare(comm1, comm2 abi.Comm, result abi.Ptr[int32]) error {
	a, b := m.check(comm1), m.check(comm2)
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
