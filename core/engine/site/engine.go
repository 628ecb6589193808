package site

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/mpiabi"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local"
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
	// PeerAccess tells whether that MPI may safely copy between the GPUs of this node. It is asked at most once.
	PeerAccess func() bool
	// Watch is nil unless the job is watched. Warn is told if that cannot be done.
	Watch *Watch
	Warn  func(error)
}

// Engine is one rank. It gives up its lock in every call to the site's MPI, which may call back and need it.
type Engine struct {
	*Library
	// Level is the thread level that the site's MPI gives.
	Level int

	options Options
	lock    *engine.Lock
	// owned says that we initialized the site's MPI, and so finalize it.
	owned bool
	// keptRunning leaves that to Stop.
	keptRunning bool
	traits      engine.Traits
	cudaAware   func() bool
	watcher     *watcher
	// countLimit is the largest count or displacement that the site's MPI is given.
	countLimit int

	// These are the site's handles.
	world, commNull, infoNull, errorsReturn, byteType int

	worldComm, selfComm *comm
	freeRequests        *request
	twins               twins
	runs                runs
	combiners           combiners
	// subsets is the highest number that a communicator made by Subset has had.
	subsets int
	// lone carries the windows of this rank alone. It is nil until the first.
	lone *node

	// nap is what an idle probe sleeps on, and wakes counts the calls of Wake.
	nap   shm.Mailbox
	wakes atomic.Uint32
}

// running is the process's one engine, for the callbacks.
var running *Engine

// Start initializes the site's MPI, unless the program has. It waits for no other rank beyond that.
func Start(library *Library, level int, options Options) (*Engine, error) {
	if library.Finalized() {
		return nil, fault.New(abi.ErrOther, "the program has finalized its MPI already").
			Fix("call Rankyoke between MPI_Init and MPI_Finalize")
	}
	e := &Engine{
		Library:      library,
		options:      options,
		lock:         options.Near.Lock,
		owned:        !library.Initialized(),
		countLimit:   math.MaxInt32,
		world:        theirs(library, abi.CommWorld),
		commNull:     theirs(library, abi.CommNull),
		infoNull:     theirs(library, abi.InfoNull),
		errorsReturn: theirs(library, abi.ErrorsReturn),
		byteType:     theirs(library, abi.TypeByte),
		twins:        twins{live: map[int]bool{}},
	}
	e.cudaAware = sync.OnceValue(e.askCUDAAware)
	running = e
	e.attachWatcher()

	self := theirs(library, abi.CommSelf)
	ourLevels, theirLevels := threadLevels(mpiabi.Standard), threadLevels(library.ABI)
	if e.owned {
		e.result(initThread, 0, 0, theirLevels[slices.Index(ourLevels, level)])
		e.must(commSetErrhandler, e.world, e.errorsReturn)
		e.must(commSetErrhandler, self, e.errorsReturn)
	}
	e.watcher.started(e.owned && options.Watch != nil && options.Watch.OwnNames)
	e.Level = ourLevels[slices.Index(theirLevels, e.result(queryThread))]
	e.traits = engine.Traits{TagLimit: e.attribute(e.TagUb, math.MaxInt16), Program: e.attribute(e.Appnum, 0)}
	e.worldComm = &comm{engine: e, rank: e.result(commRank, e.world), size: e.result(commSize, e.world)}
	e.selfComm = e.newComm(e.private(self), []int32{int32(e.worldComm.rank)})
	e.selfComm.SetName("MPI_COMM_SELF")
	e.selfComm.bypass = newBypass(e.selfComm)
	e.askForFarewell(self)
	return e, nil
}

func (e *Engine) attachWatcher() {
	if e.options.Watch == nil {
		return
	}
	attached, err := e.attach(e.options.Watch)
	if err != nil {
		e.options.Warn(err)
	}
	e.watcher = attached
}

// askForFarewell sets an attribute on MPI_COMM_SELF, whose callback runs at the start of MPI_Finalize.
func (e *Engine) askForFarewell(self int) {
	keyval := e.newRequest()
	defer keyval.release()
	e.must(commCreateKeyval, copyNothing(), farewell(), at(&keyval.handle), 0)
	e.must(commSetAttr, self, keyval.handle, 0)
	e.must(commFreeKeyval, at(&keyval.handle))
}

// private is a duplicate whose messages match none of the program's, and whose errors come back to us.
func (e *Engine) private(handle int) int {
	duplicate := e.result(commDup, handle)
	e.must(commSetErrhandler, duplicate, e.errorsReturn)
	return duplicate
}

func (e *Engine) attribute(key, otherwise int) int {
	r := e.newRequest()
	defer r.release()
	e.must(commGetAttr, e.world, key, at(&r.handle), at(&r.flag))
	if r.flag == 0 {
		return otherwise
	}
	return int(*abi.Ptr[int32](r.handle).Ref())
}

// OpenWorld is collective. Until it is called, World knows only its rank and size.
func (e *Engine) OpenWorld() error {
	c := e.worldComm
	c.handle = e.private(e.world)
	c.SetName("MPI_COMM_WORLD")
	return c.connect()
}

// Adopt is collective over one of the program's communicators, and gives nil for its null.
func (e *Engine) Adopt(handle int, fortran bool) (engine.Comm, error) {
	if fortran {
		handle = e.commFromFortran(handle)
	}
	handle = e.handle(handle)
	if handle == e.commNull {
		return nil, nil
	}
	if !e.mayBeComm(handle) {
		return nil, fault.New(abi.ErrComm, "mpi_comm is %#x, which is not a communicator of %s", handle, e.Path).
			Fix("pass a C handle to ryk_comm_from_mpi, and a Fortran integer to ryk_comm_from_mpi_fint")
	}
	if inter := e.result(commTestInter, handle); inter != 0 {
		return nil, fault.New(abi.ErrComm, "mpi_comm is an intercommunicator").Fix("merge it first")
	}
	c := e.newComm(e.private(handle), nil)
	if err := c.learnMembers(); err != nil {
		return nil, err
	}
	if err := c.connect(); err != nil {
		return nil, err
	}
	return c, nil
}

// mayBeComm rules out the small numbers on which the site's MPI would crash.
func (e *Engine) mayBeComm(handle int) bool {
	if e.ABI == mpiabi.OpenMPI {
		return handle >= int(abi.FirstValid)
	}
	return handle >= int(abi.CommNull)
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
	yields     = 10 * spins
	firstNap   = 20 * time.Microsecond
	longestNap = time.Millisecond
)

// Idle sleeps only in a wait that has asked to, because the site's MPI moves nothing meanwhile and cannot wake us.
func (e *Engine) Idle(w engine.Backoff) engine.Backoff {
	w.Spins++
	e.watcher.idled(w)
	if w.Restful && w.Spins >= yields {
		e.sleep(&w)
	} else if w.Spins >= spins {
		e.lock.Without(engine.Yield)
	}
	w.Announced = e.wakes.Load()
	return w
}

func (e *Engine) sleep(w *engine.Backoff) {
	e.nap.Asleep.Store(1)
	// The announcement is from before the caller last looked, so a Wake since then is not missed.
	if e.wakes.Load() != w.Announced {
		return
	}
	nap := min(max(2*w.NextSleep, firstNap), longestNap)
	w.NextSleep = nap
	e.lock.Without(func() { e.nap.Sleep(1, nap) })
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
	if e.keptRunning {
		return nil
	}
	return e.Stop()
}

// KeepRunning makes Finalize leave the site's MPI usable, since that cannot be started twice.
func (e *Engine) KeepRunning() { e.keptRunning = true }

// Stop finalizes the site's MPI, if we have started it.
func (e *Engine) Stop() error {
	if !e.owned || e.Finalized() {
		return nil
	}
	if e.ABI == mpiabi.MPICH && !e.worldComm.onOneNode() {
		// MPICH 4.0 over TCP hangs if one rank starts to close its connections while another is still in a call.
		time.Sleep(50 * time.Millisecond)
	}
	return e.call(finalize)
}

// firstUnreceived is all that a probe can show.
func (e *Engine) firstUnreceived() ([]deadlock.Message, int) {
	got, found := e.worldComm.Probe(abi.AnySource, abi.AnyTag)
	if !found {
		return nil, 0
	}
	world := deadlock.Comm{Name: abi.Name(abi.CommWorld)}
	return []deadlock.Message{{Peer: int(got.Source), Tag: int(got.Tag), Bytes: got.Bytes, Comm: world}}, 1
}

// Abort ends the job on every node. It returns only if the site's MPI cannot be used.
func (e *Engine) Abort(status int) {
	if !e.Finalized() {
		invoke(e.entries[abort], &arguments{e.world, status})
	}
}
