package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/devcomm"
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
	// DeferErrorHandler has the C front run an error handler once Go has returned, so that an exception can leave it.
	DeferErrorHandler func(function abi.Function, object uintptr, code int)
	// Warn speaks of an error that the program may never look at.
	Warn func(string)
	// PlaceOf says where the program made an earlier call, as in " at app.c:10", or is empty.
	PlaceOf func(abi.CallSite) string
	// Untraced is the address of a 32-bit word that is not 0 while no trace is being recorded.
	Untraced abi.Addr
	// InfoObjects and Errhandlers are there before any engine is.
	InfoObjects *InfoObjects
	Errhandlers *Errhandlers
}

// Calls is a rank's objects, each kind with its owner. Its own methods are what the process asks of them.
type Calls struct {
	host   Host
	engine engine.Engine
	traits engine.Traits
	// strict asks for the checks that cost time.
	strict bool
	// compares says that the engine leaves it to us to compare the ranks' collectives.
	compares bool

	Front        Front
	Comms        Comms
	PointToPoint PointToPoint
	Requests     Requests
	Collectives  Collectives
	Groups       Groups
	Topologies   Topologies
	Types        Types
	Ops          Ops
	Infos        Infos
	Attributes   Attributes
	Handlers     Handlers
	Files        Files
	Windows      Windows
	Sessions     Sessions
	// threadedCollectives counts the first blocking ones that were made with the lock on.
	threadedCollectives int
}

// New starts with the predefined objects.
func New(e engine.Engine, host Host) *Calls {
	m := &Calls{host: host, engine: e, traits: e.Traits(), strict: host.Checks.Strict}
	m.compares = m.strict && !m.traits.Compares
	m.Front.init(m)
	m.Comms.init(m)
	m.PointToPoint = PointToPoint{calls: m}
	m.Requests = Requests{calls: m}
	m.Collectives = Collectives{calls: m}
	m.Groups = Groups{calls: m}
	m.Topologies = Topologies{calls: m}
	m.Ops = Ops{calls: m}
	m.Infos = Infos{calls: m}
	m.Attributes = Attributes{calls: m}
	m.Handlers = Handlers{calls: m}
	m.Sessions = Sessions{calls: m}
	m.Types.init(m)
	m.Files.init(m)
	m.Windows.init(m)

	m.Groups.made.skip = groupGeneration
	m.Ops.made.skip = opGeneration
	m.Sessions.made.skip = sessionGeneration
	m.PointToPoint.kept.skip = messageGeneration
	m.Attributes.keyvals.skip = keyvalGeneration

	host.Tokens.wakeThrough(e)
	host.InfoObjects.worldSize.Store(int64(m.Comms.world.size))
	return m
}

// OpenWorld makes RYK_COMM_WORLD usable.
func (m *Calls) OpenWorld() {
	world := m.Comms.world
	m.Comms.openWorld = world
	m.Comms.worldStarted = true
	m.host.Answers.SetComm(abi.CommWorld, world.rank, world.size)
	m.Front.offer(world)
}

// CloseWorld undoes OpenWorld. The communicators of sessions go on working.
func (m *Calls) CloseWorld() {
	m.Front.withdraw(abi.CommWorld)
	m.Front.withdraw(abi.CommSelf)
	m.Comms.openWorld = nil
	m.Comms.world.handler = fatal
	m.Comms.self.handler = fatal
	m.host.Answers.ForgetComm(abi.CommWorld)
}

// Engine gives the library's own collectives a communicator to run on.
func (m *Calls) Engine(handle abi.Comm) (engine.Comm, error) {
	a := m.checkIntra(handle)
	return a.comm.Comm, a.err
}

// Adopt gives a handle to a communicator that has no parent of ours, or to nil.
func (m *Calls) Adopt(made engine.Comm, newcomm *abi.Comm) {
	m.Comms.adopt(made, m.Comms.world.handler, 0, newcomm)
}

// Split is ryk_comm_split for a result in Go's memory.
func (m *Calls) Split(comm abi.Comm, color, key int, newcomm *abi.Comm) error {
	return m.Comms.split(comm, color, key, newcomm)
}

// Free is ryk_comm_free for a handle in Go's memory.
func (m *Calls) Free(comm *abi.Comm) error { return m.Comms.free(comm) }
