// Package site is the engine that forwards to the site's own MPI, found at run time. It needs no mpi.h.
// Blocking collectives use the embedded engine within a node, and the site's MPI between nodes.
package site

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local"
	"rankyoke/core/place/choice"
)

// Options are the engine's settings.
type Options struct {
	// Near is for the embedded engine within a node. Its Lock is this engine's too.
	Near local.Options
	// TwoLevels lets collectives use it.
	TwoLevels bool
	// Version must be the same on every rank.
	Version string
	// CPUs are those that this rank may use.
	CPUs []int
	// CUDAAware says whether the site's MPI takes GPU memory. If it is nil, that MPI is asked.
	CUDAAware *bool
}

// Engine is one rank. It gives up its lock in every call to the site's MPI, which may call back and need it.
type Engine struct {
	*Library
	options Options
	lock    *engine.Lock
	// Level is the thread level that the site's MPI gives.
	Level int
	// owned says that we initialized the site's MPI, and so finalize it.
	owned     bool
	traits    engine.Traits
	cudaAware func() bool

	worldComm, selfComm *comm
	byteType            int
	free                *request
	own                 ownTypes
	long                map[int]*datatype.Type
	combiners           combiners

	// nap is what an idle probe sleeps on, and wakes counts the calls of Wake.
	nap   shm.Mailbox
	wakes atomic.Uint32
}

// running is the process's one engine, for the callbacks.
var running *Engine

// Start initializes the site's MPI, unless the program has. It waits for no other rank beyond that.
func Start(library *Library, level int, options Options) (*Engine, error) {
	e := &Engine{Library: library, options: options, lock: options.Near.Lock, byteType: library.types[abi.TypeByte], long: map[int]*datatype.Type{}}
	e.cudaAware = sync.OnceValue(e.askCUDAAware)
	if e.Finalized() {
		return nil, fault.New(abi.ErrOther, "the program has finalized its MPI already").Fix("call Rankyoke between MPI_Init and MPI_Finalize")
	}
	if e.owned = !e.Initialized(); e.owned {
		e.result(initThread, 0, 0, e.threadLevels[slices.Index(threadLevels[:], level)])
		e.must(commSetErrhandler, e.world, e.errorsReturn)
		e.must(commSetErrhandler, e.self, e.errorsReturn)
	}
	e.Level = threadLevels[slices.Index(e.threadLevels[:], e.result(queryThread))]
	e.traits = engine.Traits{TagLimit: e.attribute(e.tagLimitKey, math.MaxInt16), Program: e.attribute(e.programKey, 0)}
	e.worldComm = &comm{engine: e, rank: e.result(commRank, e.world), size: e.result(commSize, e.world)}
	e.selfComm = e.newComm(e.private(e.self), []int32{int32(e.worldComm.rank)}, nil)
	e.own.live, running = map[int]bool{}, e
	r := e.newRequest()
	defer r.release()
	e.must(commCreateKeyval, copyNothing(), farewell(), at(&r.handle), 0)
	e.must(commSetAttr, e.self, r.handle, 0)
	e.must(commFreeKeyval, at(&r.handle))
	return e, nil
}

// private is a duplicate whose messages match none of the program's, and whose errors come back to us.
func (e *Engine) private(handle int) int {
	twin := e.result(commDup, handle)
	e.must(commSetErrhandler, twin, e.errorsReturn)
	return twin
}

func (e *Engine) attribute(key, otherwise int) int {
	r := e.newRequest()
	defer r.release()
	if e.must(commGetAttr, e.world, key, at(&r.handle), at(&r.flag)); r.flag == 0 {
		return otherwise
	}
	return int(*abi.Ptr[int32](r.handle).Ref())
}

// OpenWorld is collective. Until it is called, World knows only its rank and size.
func (e *Engine) OpenWorld() error {
	c := e.worldComm
	c.handle = e.private(e.world)
	return c.connect()
}

// Adopt is collective over one of the program's communicators, and gives nil for its null.
func (e *Engine) Adopt(handle int, fortran bool) (engine.Comm, error) {
	if fortran && e.fromFortran != 0 {
		handle = invoke(e.fromFortran, &arguments{handle})
	}
	switch handle = e.handle(handle); {
	case handle == e.commNull:
		return nil, nil
	case handle < 0x100 || e.Family == choice.OpenMPI && handle < int(abi.FirstValid):
		return nil, fault.New(abi.ErrComm, "mpi_comm is %#x, which is not a communicator of %s", handle, e.Path).
			Fix("pass a C handle to ryk_comm_from_mpi, and a Fortran integer to ryk_comm_from_mpi_fint")
	case e.result(commTestInter, handle) != 0:
		return nil, fault.New(abi.ErrComm, "mpi_comm is an intercommunicator").Fix("merge it first")
	}
	c := e.newComm(e.private(handle), nil, nil)
	if err := c.connect(); err != nil {
		return nil, err
	}
	return c, c.learnMembers()
}

// World implements engine.Engine.
func (e *Engine) World() engine.Comm { return e.worldComm }

// Self implements engine.Engine.
func (e *Engine) Self() engine.Comm { return e.selfComm }

// Traits implements engine.Engine.
func (e *Engine) Traits() engine.Traits { return e.traits }

// NodeJob is the memory that the world's ranks on this node share, or nil.
func (e *Engine) NodeJob() *shm.Job {
	if n := e.worldComm.node; n != nil {
		return n.job
	}
	return nil
}

// Poll has nothing to do, because the site's MPI makes progress whenever a request is tested or a message probed.
func (e *Engine) Poll() {}

const (
	spins      = 200
	firstNap   = 20 * time.Microsecond
	longestNap = time.Millisecond
)

// Idle sleeps only in a wait that has asked to, because the site's MPI moves nothing meanwhile and cannot wake us.
func (e *Engine) Idle(w engine.Backoff) engine.Backoff {
	switch w.Spins++; {
	case w.Spins < spins:
	case w.Spins < 10*spins || !w.Restful:
		e.lock.Without(engine.Yield)
	default:
		// The announcement is from before the caller last looked, so a Wake since then is not missed.
		if e.nap.Asleep.Store(1); e.wakes.Load() == w.Announced {
			w.NextSleep = min(max(2*w.NextSleep, firstNap), longestNap)
			e.lock.Without(func() { e.nap.Sleep(1, w.NextSleep) })
		}
	}
	w.Announced = e.wakes.Load()
	return w
}

// Wake implements engine.Engine.
func (e *Engine) Wake() {
	e.wakes.Add(1)
	e.nap.Wake()
}

// Finalize leaves an MPI that the program started to the program.
func (e *Engine) Finalize(leftovers engine.Leftovers) error {
	if e.Finalized() {
		return nil
	}
	if e.worldComm.handle != 0 {
		if err := e.worldComm.Run(&engine.Collective{Kind: engine.Barrier}); err != nil {
			return err
		}
		leftovers(e.firstUnreceived())
	}
	if e.owned {
		if l := e.worldComm.levels; e.Family == choice.MPICH && (l == nil || l.nodes > 1) {
			// MPICH 4.0 over TCP hangs if one rank starts to close its connections while another is still in a call.
			time.Sleep(50 * time.Millisecond)
		}
		return e.call(finalize)
	}
	return nil
}

// firstUnreceived is all that a probe can show.
func (e *Engine) firstUnreceived() ([]deadlock.Message, int) {
	got, found := e.worldComm.Probe(abi.AnySource, abi.AnyTag)
	if !found {
		return nil, 0
	}
	return []deadlock.Message{{Peer: int(got.Source), Tag: int(got.Tag), Bytes: got.Bytes, Comm: deadlock.Comm{Name: abi.Name(abi.CommWorld)}}}, 1
}

// Abort ends the job on every node. It returns only if the site's MPI cannot be used.
func (e *Engine) Abort(status int) {
	if !e.Finalized() {
		invoke(e.entries[abort], &arguments{e.world, status})
	}
}
