// Package engine is what the library asks of a message engine, at the level of MPI's operations.
// Arguments arrive checked, and RYK_PROC_NULL never arrives. Package enginetest holds the contract.
//
//	engine.go         the interfaces
//	collective.go     the arguments of a collective
//	description.go    what its ranks must agree on
//	aside.go          messages that the program cannot match
//	shared_memory.go  what an engine within one node can offer besides
//	forwarder.go      what an engine on a C library can offer besides
//	gpu_paths.go      what an engine may use to move GPU memory
//	requests.go       requests that are made of other requests
//	values.go         collectives on the library's own values
//	checks.go         what becomes of a program that bends a rule
//	lock.go           the lock that a rank's threads share
package engine

import (
	"sync/atomic"
	"time"

	"rankyoke/core/data/datatype"
	"rankyoke/core/engine/deadlock"
)

// Engine is one rank's connection to its job. Except for Wake, it is used with the rank's Lock held.
type Engine interface {
	World() Comm
	Self() Comm
	Traits() Traits
	// Poll moves what can move without waiting.
	Poll()
	// Idle is one step of a wait for anything: it makes progress or lets time pass.
	// Test the condition after each step.
	Idle(Backoff) Backoff
	// Wake ends any thread's Idle at once.
	Wake()
	// Finalize returns once every rank has called it.
	Finalize(Leftovers) error
}

// Leftovers is told, once no more can come, of some of the messages that were never received, and of their number.
type Leftovers func(some []deadlock.Message, count int)

// Traits are what the predefined attributes tell.
type Traits struct {
	TagLimit int
	// Program is which of the job's programs this rank runs.
	Program int
	// OneClock says that all the ranks read the same clock.
	OneClock bool
	// Compares says that the engine itself finds ranks that disagree about a collective.
	Compares bool
}

// Backoff is how long one wait has gone without progress. It starts at zero.
type Backoff struct {
	// Restful marks a wait that may last, and that should sleep even where the engine must then poll.
	Restful bool
	// Spins counts the steps that have neither yielded nor slept.
	Spins int
	// SleepFrom is when, on the engine's clock, to stop yielding and begin to sleep.
	SleepFrom time.Duration
	// NextSleep is how long to sleep next.
	NextSleep time.Duration
	// Announced is the word with which the rank has told its peers that it sleeps.
	Announced uint32
	// WaitID tells this wait from the rank's others in the proof of a deadlock.
	WaitID uint32
}

// Comm is a group of ranks with a private space of messages.
type Comm interface {
	Rank() int
	Size() int
	// Members gives each rank's number in the world. The slice is not to be changed.
	Members() []int32
	// Identity tells it from the rank's other communicators.
	Identity() uint64
	Messages
	// Run does a collective. Start begins one, and keeps neither call nor its slices.
	Run(call *Collective) error
	Start(call *Collective) Request
	Constructors
	// Counter is a number that the ranks share, and that starts at zero. It may be nil if they span nodes,
	// or have run no collective yet.
	Counter() *atomic.Int64
	// Free lets pending requests complete.
	Free()
}

// Named is the ability of a Comm to keep the program's name for it, where reports are made by another process.
type Named interface {
	SetName(name string)
}

// Constructors are collective.
type Constructors interface {
	Dup() (Comm, error)
	// StartDup's communicator can be used once the request is complete.
	StartDup() (Comm, Request)
	// Split returns nil to a rank whose color is negative.
	Split(color, key int) (Comm, error)
	// SplitByNode is Split with one color for each node, for the ranks that take part.
	SplitByNode(takePart bool, key int) (Comm, error)
	// Subset is called by the listed ranks alone. The tag tells concurrent calls apart.
	Subset(ranks []int32, tag int) (Comm, error)
}

// Messages are the point-to-point operations. A source or tag may be abi.AnySource or abi.AnyTag.
type Messages interface {
	Send(buf datatype.Buffer, dest, tag int) error
	Recv(buf datatype.Buffer, source, tag int) (Status, error)
	Isend(buf datatype.Buffer, dest, tag int) Request
	// Issend's request completes only once a receive has matched.
	Issend(buf datatype.Buffer, dest, tag int) Request
	Irecv(buf datatype.Buffer, source, tag int) Request
	// Probe describes the message that a receive would get now, if there is one.
	Probe(source, tag int) (Status, bool)
	// Take is Probe, but no other receive can get the message. It returns nil if there is none.
	Take(source, tag int) (Status, Message)
}

// Message is one that has been taken and not yet received.
type Message interface {
	Irecv(buf datatype.Buffer) Request
}

// Request is an operation under way.
type Request interface {
	// Done tells whether Wait would return at once.
	Done() bool
	// Wait completes the request, which must not be used again.
	Wait() (Status, error)
	// Cancel withdraws a message or a receive that has not been matched. The status tells whether it did.
	Cancel()
}

// Status describes a received message.
type Status struct {
	Source, Tag int32
	Bytes       int
	Cancelled   bool
}
