// Package local is the embedded engine: the ranks of one node, talking through shared memory.
// Messages travel on a ring for each pair of ranks. Collectives run in rounds on a board for each communicator.
package local

import (
	"cmp"
	"math"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
)

// Options are the engine's settings.
type Options struct {
	// SingleCopy lets a receiver read a large message straight from the sender's memory.
	SingleCopy bool
	// Unaided keeps senders from writing here, which valgrind would not see.
	Unaided bool
	// Lock is given up in every wait.
	Lock *engine.Lock
	// Meanwhile, if not nil, is other work that must go on during a wait. Then the engine never sleeps.
	Meanwhile func()
	Program   int
	// GPUPaths is needed only if a buffer has a Device.
	GPUPaths engine.GPUPaths
	// Checks are lenient if nil.
	Checks *engine.Checks
	// Reporter, if not nil, lets the engine prove and explain a deadlock, and report a wait that is longer than Stall.
	Reporter Reporter
	Stall    time.Duration
}

// Engine is one rank.
type Engine struct {
	job      *shm.Job
	rank     int
	mailbox  *shm.Mailbox
	options  Options
	geometry geometry

	// outboxes and inboxes are by world rank, and are opened by the first message.
	outboxes []*outbox
	inboxes  []*inbox
	polled   []*inbox
	access   []access
	// sending counts the offers that have not been waited for. While there are any, this rank's peers are probably busy copying too.
	sending int
	// blocked lists the outboxes that have a backlog.
	blocked []*outbox

	matcher  matcher
	requests requestPool
	messages messagePool
	// owed lists the large messages that have met their receives. They are copied once the program has started its own sends.
	owed []match
	// ready lists the nonblocking collectives whose messages are all complete, and which can take their next step.
	ready []*exchange
	// announcements counts this rank's sleeps.
	announcements uint32
	// copies holds a piece of a reduction's input and of its output, if they are on a GPU.
	copies *[2][stageSize]byte

	world, self *comm
	comms       map[uint64]*comm
	vigil
}

// vigil is the state of deadlock.go and inquest.go.
type vigil struct {
	spells, answered uint32
	noted            []uint64
	life             uint64
	lastLife         time.Time
	// probed points to lastProbe from a probe that fails until the next step of the wait.
	probed    *envelope
	lastProbe envelope
}

// NewJob makes the shared memory for a job of this engine.
func NewJob(ranks int) (*shm.Job, error) {
	return shm.Create(ranks, geometryFor(ranks).allPairs()+boardSize(ranks)+ranks*testimonySize)
}

// Join takes a rank's place in a job. It waits for no other rank.
func Join(job *shm.Job, rank int, options Options) (*Engine, error) {
	size := int(job.Size)
	mailbox := &job.Mailboxes[rank]
	if !job.Occupy(rank) {
		return nil, fault.New(abi.ErrOther, "process %d has already joined the job as rank %d", mailbox.PID.Load(), rank).
			Fix("give each program its own rankyoke run")
	}
	atomic.StoreUint64(&mailbox.Self, uint64(uintptr(unsafe.Pointer(&mailbox.Self))))
	mailbox.PID.Store(int32(os.Getpid()))
	if options.SingleCopy && job.Launcher != 0 {
		// Yama lets only ancestors read a process, unless it names another: here the launcher and its descendants.
		_ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(job.Launcher), 0, 0, 0)
	}

	options.Checks = cmp.Or(options.Checks, &engine.Checks{Lenient: true})
	e := &Engine{
		job: job, rank: rank, mailbox: mailbox, options: options, geometry: geometryFor(size),
		outboxes: make([]*outbox, size), inboxes: make([]*inbox, size), access: make([]access, size), comms: map[uint64]*comm{},
	}
	everyone := make([]int32, size)
	for i := range everyone {
		everyone[i] = int32(i)
	}
	e.world = e.newComm(everyone, rank, roomAt(job.EngineOffset()+uint64(e.geometry.allPairs()), 0))
	selfBoard, err := job.Reserve(boardSize(1))
	if err != nil {
		return nil, err
	}
	e.self = e.newComm(everyone[rank:rank+1], 0, roomAt(selfBoard, job.NextSerial()))
	return e, nil
}

// World is every rank of the job.
func (e *Engine) World() engine.Comm { return e.world }

// Self is this rank alone.
func (e *Engine) Self() engine.Comm { return e.self }

// Traits implements engine.Engine.
func (e *Engine) Traits() engine.Traits {
	return engine.Traits{TagLimit: math.MaxInt32, Program: e.options.Program, OneClock: true, Compares: true}
}

// Reserve finds room for a communicator of any of the job's ranks, and Assemble makes one there with no collective of its own.
func (e *Engine) Reserve() uint64 { return e.reserveBoard(e.world.size) }

// Assemble must get the same members and room on each of them.
func (e *Engine) Assemble(members []int32, rank int, room uint64) engine.Comm {
	c := e.newComm(members, rank, room)
	c.reservedFor = e.world.size
	return c
}

// Close lets go of the job, once its communicators have been freed.
func (e *Engine) Close() {
	for _, o := range e.outboxes {
		if o != nil {
			shm.Unmap(unsafe.Pointer(o.receipts), e.geometry.pairSize())
		}
	}
	for _, in := range e.polled {
		shm.Unmap(unsafe.Pointer(in.receipts), e.geometry.pairSize())
	}
	e.job.Close()
}

// Finalize returns once every rank has called it, and keeps messages moving until then.
func (e *Engine) Finalize(leftovers engine.Leftovers) error {
	e.world.enter(engine.Plainly(engine.Finalize))
	e.world.synchronize()
	for e.progress() {
	}
	leftovers(e.Unreceived())
	e.mailbox.State.Store(shm.Finalized)
	return nil
}

// mapped maps a part of the job's memory on first use, in the middle of an operation that cannot go on without it.
func (e *Engine) mapped(offset uint64, size int) unsafe.Pointer {
	memory, err := e.job.Map(offset, size)
	if err != nil {
		fault.Raise(err)
	}
	return memory
}
