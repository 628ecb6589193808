// Package local is the embedded engine: the ranks of one node, talking through shared memory.
// It joins the packages below it, each of which imports only those after it in this list.
//
//	handoff     offers a collective on GPU buffers to the paths that avoid the host
//	collective  the algorithms, and the table that picks one
//	board       the shared memory in which a communicator's collectives meet
//	transport   rings, matching and requests, and all waiting
//	watchdog    the proof of a deadlock, and asking the ranks where they are
//
// Its own files are engine.go for a rank, comm.go for a communicator, construct.go for making one from another,
// and shared_memory.go for what windows need.
package local

import (
	"cmp"
	"math"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local/board"
	"rankyoke/core/engine/local/collective"
	"rankyoke/core/engine/local/transport"
	"rankyoke/core/engine/local/watchdog"
)

// Options are the engine's settings.
type Options struct {
	// SingleCopy lets a receiver read a large message straight from the sender's memory.
	SingleCopy bool
	// Unaided keeps other ranks from writing to this process, which valgrind would not see.
	Unaided bool
	// MarkDefined is as in transport.Options.
	MarkDefined func([]byte)
	// Lock is given up in every wait.
	Lock *engine.Lock
	// Meanwhile, if not nil, is other work that must go on during a wait. Then the engine never sleeps.
	Meanwhile func()
	// Program is which of the job's programs this rank runs.
	Program int
	// GPUPaths is needed only if a buffer has a Device.
	GPUPaths engine.GPUPaths
	// Checks are lenient if nil.
	Checks *engine.Checks
	// Reporter, if not nil, lets the engine prove and explain a deadlock, and report a wait that is longer than Stall.
	Reporter Reporter
	Stall    time.Duration
}

// Reporter is what the process knows of the call that is under way.
type Reporter = watchdog.Reporter

// Engine is one rank. It implements engine.Engine and engine.SharedMemory.
type Engine struct {
	endpoint    *transport.Endpoint
	job         *shm.Job
	rank        int
	program     int
	world, self *comm
	collectives *collective.Shared
	// spareWaits are for Await, which so allocates nothing once warm.
	spareWaits []*sharedWait
}

// The engine's fixed part of the job's memory holds the watchdog's pages, the rings and the world's board.
func ringsOffset(ranks int) int      { return watchdog.Size(ranks) }
func worldBoardOffset(ranks int) int { return ringsOffset(ranks) + transport.Size(ranks) }

// NewJob makes the shared memory for a job of this engine.
func NewJob(ranks int) (*shm.Job, error) {
	return shm.Create(ranks, worldBoardOffset(ranks)+board.Size(ranks))
}

// Join takes a rank's place in a job. It waits for no other rank.
func Join(job *shm.Job, rank int, options Options) (*Engine, error) {
	occupied := job.Occupy(rank)
	if !occupied {
		return nil, fault.New(abi.ErrOther, "process %d has already joined the job as rank %d",
			job.Mailboxes[rank].PID.Load(), rank).
			Fix("give each program its own rankyoke run")
	}
	selfRoom, err := reserveRoom(job, 1)
	if err != nil {
		return nil, err
	}
	ranks := int(job.Size)
	e := &Engine{job: job, rank: rank, program: options.Program, collectives: collective.NewShared(job)}
	e.endpoint = transport.New(job, rank, job.EngineOffset()+uint64(ringsOffset(ranks)), transport.Options{
		SingleCopy:  options.SingleCopy,
		Unaided:     options.Unaided,
		MarkDefined: options.MarkDefined,
		Lock:        options.Lock,
		Meanwhile:   options.Meanwhile,
		GPUPaths:    options.GPUPaths,
		Checks:      cmp.Or(options.Checks, &engine.Checks{Lenient: true}),
		Reporter:    options.Reporter,
		Stall:       options.Stall,
	})
	everyone := make([]int32, ranks)
	for i := range everyone {
		everyone[i] = int32(i)
	}
	e.world = e.newComm(everyone, rank, roomAt(job.EngineOffset()+uint64(worldBoardOffset(ranks)), 0))
	e.self = e.newComm(everyone[rank:rank+1], 0, selfRoom)
	return e, nil
}

// Whereabouts asks every rank of a job where it is, for a process that is not one of them.
// A rank that does not answer in time, as one that computes does not, is left zero.
func Whereabouts(job *shm.Job, patience time.Duration) []deadlock.Rank {
	return watchdog.Survey(job, patience, func() {})
}

// World is every rank of the job.
func (e *Engine) World() engine.Comm { return e.world }

// Self is this rank alone.
func (e *Engine) Self() engine.Comm { return e.self }

// Traits implements engine.Engine.
func (e *Engine) Traits() engine.Traits {
	return engine.Traits{TagLimit: math.MaxInt32, Program: e.program, OneClock: true, Compares: true}
}

// Poll implements engine.Engine.
func (e *Engine) Poll() { e.endpoint.Poll() }

// Idle implements engine.Engine.
func (e *Engine) Idle(backoff engine.Backoff) engine.Backoff { return e.endpoint.Idle(backoff) }

// Wake implements engine.Engine.
func (e *Engine) Wake() { e.endpoint.Wake() }

// Unreceived lists the oldest of the program's messages that are waiting for a receive, and counts them all.
func (e *Engine) Unreceived() (oldest []deadlock.Message, count int) { return e.endpoint.Unreceived() }

// Finalize returns once every rank has called it, and keeps messages moving until then. The engine stays usable.
func (e *Engine) Finalize(leftovers engine.Leftovers) error {
	e.world.collectives.Enter(engine.Plainly(engine.Finalize), nil)
	e.world.collectives.Synchronize()
	for moved := true; moved; {
		moved = e.endpoint.Progress()
	}
	leftovers(e.Unreceived())
	e.job.Mailboxes[e.rank].State.Store(shm.Finalized)
	return nil
}

// Close lets go of the job, once the communicators that were made in it have been freed.
func (e *Engine) Close() {
	e.world.collectives.Board.Unmap()
	e.self.collectives.Board.Unmap()
	e.collectives.Close()
	e.endpoint.Close()
	e.job.Close()
}
