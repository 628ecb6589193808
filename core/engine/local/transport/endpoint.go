// Package transport carries the messages of the embedded engine, and does all its waiting.
//
// Each ordered pair of ranks has a ring in shared memory. A message of up to EagerLimit bytes goes through it at once,
// against a credit that bounds what its receiver may have to hold. Any other is only offered. Once it is matched,
// the receiver reads it from the sender's memory or, failing that, has it streamed through the ring.
//
//	endpoint.go    one rank's state
//	group.go       a communicator's sends, receives and probes
//	request.go     a send or a receive under way
//	ring.go        the rings and their frames
//	outbox.go      the sending end of a ring
//	inbox.go       the receiving end
//	swap.go        buffers that two ranks pass back and forth
//	staged.go      offers that bring their messages with them, in those
//	fresh.go       guessing whether a large buffer is better copied once or twice
//	match.go       pairing messages with receives, with the hash table in index.go
//	message.go     messages that came before their receives
//	singlecopy.go  reading a message from the sender's memory, with its help in sharedcopy.go
//	gpu.go         offers of GPU memory
//	wait.go        progress, and waiting: spin, yield, sleep
//	rival.go       noticing that another program wants this rank's core
//	threads.go     waiting among many threads
//	describe.go    saying what a rank waits for
package transport

import (
	"time"
	"unsafe"

	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/watchdog"
)

// Options are an Endpoint's settings.
type Options struct {
	// SingleCopy lets a receiver read a large message straight from the sender's memory.
	SingleCopy bool
	// Unaided keeps other ranks from writing to this process, which valgrind would not see.
	Unaided bool
	// MarkDefined is nil except under valgrind. It is told of shared memory that this rank has written and that another
	// will write next, or the other's data would count as no better initialised than this rank's.
	MarkDefined func([]byte)
	// Lock is given up in every wait.
	Lock *engine.Lock
	// Meanwhile, if not nil, is other work that must go on during a wait. Then the rank never sleeps.
	Meanwhile func()
	// GPUPaths is needed only if a buffer has a Device.
	GPUPaths engine.GPUPaths
	Checks   *engine.Checks
	// Reporter and Stall are for the watchdog.
	Reporter watchdog.Reporter
	Stall    time.Duration
}

// Endpoint is one rank. Its peers are numbered as in the world.
type Endpoint struct {
	Options
	Job      *shm.Job
	Watchdog *watchdog.Watchdog

	rank     int
	mailbox  *shm.Mailbox
	geometry geometry
	// ringsOffset is where the rings lie in the job's memory.
	ringsOffset uint64
	// groups are those that have not been freed, by context.
	groups map[uint64]*Group

	// outboxes and inboxes are by rank, and are opened by the first message. polled lists the open inboxes.
	outboxes []*outbox
	inboxes  []*inbox
	polled   []*inbox
	access   []access
	// swapPools are by rank too, and swapMade counts the buffers that this rank has made for them all.
	swapPools []*swapPool
	swapMade  int

	matcher  matcher
	requests requestPool
	messages messagePool
	// openOffers counts those that have not been waited for. While there are any, the peers are probably copying too.
	openOffers int

	// blocked lists the outboxes that have a backlog.
	blocked []*outbox
	// uncopied lists the offers that have met their receives. They are copied once the program has started its sends.
	uncopied []match
	// tasks are the nonblocking collectives that progress has to look at.
	tasks []Task

	// activity grows whenever the rank gets somewhere.
	activity uint64
	// shortcuts counts the calls of KeepUp since the last progress.
	shortcuts int
	// announcements counts this rank's sleeps.
	announcements uint32
	threads       threads
	rival         rival
	// failedProbe is valid from a probe that fails until the end of the wait's next step.
	failedProbe struct {
		envelope
		valid bool
	}
}

// Size is how much of the job's memory the rings take.
func Size(ranks int) int { return shm.Align(ranks * ranks * geometryFor(ranks).ringSize()) }

// New makes a rank's endpoint, whose rings lie at an offset in the job's memory. It waits for no other rank.
func New(job *shm.Job, rank int, ringsOffset uint64, options Options) *Endpoint {
	ranks := int(job.Size)
	e := &Endpoint{
		Options:     options,
		Job:         job,
		rank:        rank,
		mailbox:     &job.Mailboxes[rank],
		geometry:    geometryFor(ranks),
		ringsOffset: ringsOffset,
		groups:      map[uint64]*Group{},
		outboxes:    make([]*outbox, ranks),
		inboxes:     make([]*inbox, ranks),
		access:      make([]access, ranks),
		swapPools:   make([]*swapPool, ranks),
	}
	e.Watchdog = watchdog.New(job, rank, watchdog.Options{
		Reporter:   options.Reporter,
		Stall:      options.Stall,
		Lock:       options.Lock,
		Unreceived: e.Unreceived,
	})
	e.admitReaders()
	return e
}

// Close unmaps the rings and the swap buffers.
func (e *Endpoint) Close() {
	for _, o := range e.outboxes {
		if o != nil {
			shm.Unmap(unsafe.Pointer(o.receipts), e.geometry.ringSize())
		}
	}
	for _, in := range e.polled {
		shm.Unmap(unsafe.Pointer(in.receipts), e.geometry.ringSize())
	}
	for _, s := range e.swapPools {
		if s != nil {
			s.unmap()
		}
	}
}

// MustMap maps a part of the job's memory, in the middle of an operation that cannot go on without it.
func (e *Endpoint) MustMap(offset uint64, size int) unsafe.Pointer {
	memory, err := e.Job.Map(offset, size)
	if err != nil {
		fault.Raise(err)
	}
	return memory
}

// NoteActivity says that the rank has got somewhere, so that a loop of tests is not taken for a stall.
func (e *Endpoint) NoteActivity() { e.activity++ }
