package onesided

import (
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
)

// A window is one range of the job's memory: a header, a slot for each rank, a row of links for each rank,
// the regions of a dynamic window, and the data of an allocated one. Only the pages that are touched take memory.

// linePair is two cache lines, which processors fetch together.
const linePair = 128

type header struct {
	// arrivals counts the ranks' calls of each of the two barriers.
	arrivals [barriers]atomic.Uint64
	// left counts the ranks that have stopped using the range.
	left atomic.Uint64
	_    [linePair - 24]byte
}

// slot is the state of one rank's part.
type slot struct {
	lock ticketLock
	_    [linePair - 12]byte

	// updating makes an accumulation atomic. It also guards the rank's regions and regionCount.
	updating    mutex
	regionCount uint32
	_           [linePair - 8]byte

	// passed counts this rank's calls of each barrier. It is read only for a report.
	passed [barriers]atomic.Uint64
	// agent is the offset of the channel to the rank's agent, or 0 while it has none.
	agent atomic.Uint64
	_     [linePair - 24]byte
}

// link is the state between one origin and one target.
type link struct {
	// posts counts the target's exposures to the origin, and completions the origin's finished epochs.
	posts, completions atomic.Uint32
	// holding is 1 while the origin holds the target's lock. It is read only for a report.
	holding uint32
	_       uint32
}

// layout says where the pieces of a window lie in its range.
type layout struct {
	links, row, regions, data int
}

const regionsSize = engine.MaxRegions * int(unsafe.Sizeof(engine.Region{}))

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func layoutFor(ranks int, dynamic bool) layout {
	var l layout
	l.links = int(unsafe.Sizeof(header{})) + ranks*int(unsafe.Sizeof(slot{}))
	l.row = roundUp(ranks*int(unsafe.Sizeof(link{})), linePair)
	l.regions = roundUp(l.links+ranks*l.row, os.Getpagesize())
	l.data = l.regions
	if dynamic {
		l.data += ranks * regionsSize
	}
	return l
}

func (w *window) link(origin, target int) *link {
	return (*link)(unsafe.Add(w.memory, w.layout.links+origin*w.layout.row+target*int(unsafe.Sizeof(link{}))))
}

// mutex is for short steps between processes. Its holder never waits for the program, so it is in no deadlock.
type mutex struct{ held atomic.Uint32 }

func (m *mutex) lock() {
	if !m.held.CompareAndSwap(0, 1) {
		m.lockContended()
	}
}

func (m *mutex) lockContended() {
	for tries := 0; m.held.Load() != 0 || !m.held.CompareAndSwap(0, 1); tries++ {
		pause(tries)
	}
}

func (m *mutex) unlock() { shm.Publish((*uint32)(unsafe.Pointer(&m.held)), 0) }

// pause is one step of a wait that ends soon, unless a debugger has stopped the other process.
func pause(tries int) {
	const spins, yields = 200, 20000
	switch {
	case tries < spins:
		shm.Relax()
	case tries < yields:
		shm.Yield()
	default:
		nap := unix.NsecToTimespec(int64(200 * time.Microsecond))
		_ = unix.Nanosleep(&nap, nil)
	}
}
